#include "probe/recorder/library.hpp"

#include <dlfcn.h>

namespace ranksight::probe {

constinit MpiLibrary mpi{};

bool MpiLibrary::load(void* handle) {
  // The program may hold the copy of a variable that its MPI then uses.
  const auto find_variable = [&](const char* name) {
    void* const global = ::dlsym(RTLD_DEFAULT, name);
    return global ? global : ::dlsym(handle, name);
  };
  const auto find = [&]<class Routine>(Routine& routine, const char* name) {
    return (routine = reinterpret_cast<Routine>(::dlsym(handle, name))) != nullptr;
  };
  find(group_from_session, "PMPI_Group_from_session_pset");
  if (!find(file_of, "PMPI_File_f2c")) file_of = [](MPI_Fint /*file*/) { return MPI_File{}; };
  auto* ignored = ignored_statuses.begin();
  for (const char* name :
       {"MPI_F_STATUS_IGNORE", "MPI_F_STATUSES_IGNORE", "MPI_F08_STATUS_IGNORE", "MPI_F08_STATUSES_IGNORE"})
    *ignored++ = static_cast<const void* const*>(find_variable(name));
#ifdef OPEN_MPI
  world = static_cast<MPI_Comm>(find_variable("ompi_mpi_comm_world"));
  no_communicator = static_cast<MPI_Comm>(find_variable("ompi_mpi_comm_null"));
  no_request = static_cast<MPI_Request>(find_variable("ompi_request_null"));
  no_type = static_cast<MPI_Datatype>(find_variable("ompi_mpi_datatype_null"));
  byte = static_cast<MPI_Datatype>(find_variable("ompi_mpi_byte"));
  find(session_of, "PMPI_Session_f2c");
  if (!world || !find(communicator_of, "PMPI_Comm_f2c") || !find(window_of, "PMPI_Win_f2c") ||
      !find(type_of, "PMPI_Type_f2c") || !find(request_of, "PMPI_Request_f2c") || !find(group_of, "PMPI_Group_f2c"))
    return false;
#else
  world = MPI_COMM_WORLD;
  no_communicator = MPI_COMM_NULL;
  no_request = MPI_REQUEST_NULL;
  no_type = MPI_DATATYPE_NULL;
  byte = MPI_BYTE;
  communicator_of = window_of = type_of = request_of = group_of = session_of = [](MPI_Fint same) { return same; };
#endif
  return find(initialized, "PMPI_Initialized") && find(finalized, "PMPI_Finalized") &&
         find(query_thread, "PMPI_Query_thread") && find(comm_get_parent, "PMPI_Comm_get_parent") &&
         find(comm_test_inter, "PMPI_Comm_test_inter") && find(comm_group, "PMPI_Comm_group") &&
         find(comm_remote_group, "PMPI_Comm_remote_group") && find(win_get_group, "PMPI_Win_get_group") &&
         find(group_rank, "PMPI_Group_rank") && find(group_size, "PMPI_Group_size") &&
         find(group_translate_ranks, "PMPI_Group_translate_ranks") && find(group_free, "PMPI_Group_free") &&
         find(type_size, "PMPI_Type_size_x") && find(get_count, "PMPI_Get_count") &&
         find(get_elements, "PMPI_Get_elements_x") && find(test_cancelled, "PMPI_Test_cancelled") &&
         find(request_get_status, "PMPI_Request_get_status") && find(error_class, "PMPI_Error_class") &&
         find(comm_rank, "PMPI_Comm_rank") && find(comm_size, "PMPI_Comm_size") &&
         find(comm_remote_size, "PMPI_Comm_remote_size") && find(topo_test, "PMPI_Topo_test") &&
         find(cartdim_get, "PMPI_Cartdim_get") && find(cart_shift, "PMPI_Cart_shift") &&
         find(graph_neighbors_count, "PMPI_Graph_neighbors_count") && find(graph_neighbors, "PMPI_Graph_neighbors") &&
         find(dist_graph_neighbors_count, "PMPI_Dist_graph_neighbors_count") &&
         find(dist_graph_neighbors, "PMPI_Dist_graph_neighbors");
}

}  // namespace ranksight::probe
