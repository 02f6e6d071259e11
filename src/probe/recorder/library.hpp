// What the recorder uses of the program's MPI. None of it communicates.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>

namespace ranksight::probe {

#ifdef MPI_ABI_VERSION
using MPI_Fint = int;  // which the standard ABI leaves out
#endif

// Of MPI 4, which the headers of this build may be older than. A session is as large as any other handle.
using Session = MPI_Comm;

#ifdef OPEN_MPI
constexpr bool is_open_mpi = true;
#else
constexpr bool is_open_mpi = false;
#endif

// The recorder is linked to no MPI, and looks everything up: an interpreter may keep its MPI from other modules.
struct MpiLibrary {
  // False if something is missing.
  bool load(void* handle);

  // A missing type is the real routine's to complain of.
  std::uint64_t bytes_of(MPI_Datatype item, MPI_Count items) const {
    MPI_Count size = 0;
    if (items > 0 && item != no_type && item != MPI_Datatype{}) type_size(item, &size);
    return static_cast<std::uint64_t>(size) * static_cast<std::uint64_t>(items);
  }

  decltype(&PMPI_Initialized) initialized;
  decltype(&PMPI_Finalized) finalized;
  decltype(&PMPI_Query_thread) query_thread;
  decltype(&PMPI_Comm_get_parent) comm_get_parent;
  decltype(&PMPI_Comm_test_inter) comm_test_inter;
  decltype(&PMPI_Comm_group) comm_group;
  decltype(&PMPI_Comm_remote_group) comm_remote_group;
  decltype(&PMPI_Comm_rank) comm_rank;
  decltype(&PMPI_Comm_size) comm_size;
  decltype(&PMPI_Comm_remote_size) comm_remote_size;
  decltype(&PMPI_Topo_test) topo_test;
  decltype(&PMPI_Cartdim_get) cartdim_get;
  decltype(&PMPI_Cart_shift) cart_shift;
  decltype(&PMPI_Graph_neighbors_count) graph_neighbors_count;
  decltype(&PMPI_Graph_neighbors) graph_neighbors;
  decltype(&PMPI_Dist_graph_neighbors_count) dist_graph_neighbors_count;
  decltype(&PMPI_Dist_graph_neighbors) dist_graph_neighbors;
  decltype(&PMPI_Win_get_group) win_get_group;
  decltype(&PMPI_Group_rank) group_rank;
  decltype(&PMPI_Group_size) group_size;
  decltype(&PMPI_Group_translate_ranks) group_translate_ranks;
  decltype(&PMPI_Group_free) group_free;
  decltype(&PMPI_Type_size_x) type_size;
  decltype(&PMPI_Get_count) get_count;
  decltype(&PMPI_Get_elements_x) get_elements;
  decltype(&PMPI_Test_cancelled) test_cancelled;
  decltype(&PMPI_Request_get_status) request_get_status;
  decltype(&PMPI_Error_class) error_class;
  int (*group_from_session)(Session, const char*, MPI_Group*);

  // From Fortran's handles.
  MPI_Comm (*communicator_of)(MPI_Fint);
  MPI_Win (*window_of)(MPI_Fint);
  MPI_Datatype (*type_of)(MPI_Fint);
  MPI_Request (*request_of)(MPI_Fint);
  MPI_Group (*group_of)(MPI_Fint);
  MPI_File (*file_of)(MPI_Fint);
  Session (*session_of)(MPI_Fint);

  MPI_Comm world;
  MPI_Comm no_communicator;
  MPI_Request no_request;
  MPI_Datatype no_type;
  MPI_Datatype byte;

  // Variables that say where Fortran's MPI_STATUS_IGNORE and its kin lie. Some may be null.
  std::array<const void* const*, 4> ignored_statuses;
};

extern MpiLibrary mpi;

}  // namespace ranksight::probe
