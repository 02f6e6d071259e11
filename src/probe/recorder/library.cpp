#include "probe/recorder/library.hpp"

#include <dlfcn.h>

#include <string>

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
  // Handles that are integers are Fortran's too. The standard ABI of MPI 5 has its own name for the conversion.
  const auto find_conversion = [&]<class Handle>(Handle (*&convert)(MPI_Fint), const std::string& kind) {
    if constexpr (std::is_integral_v<Handle>) {
      convert = [](MPI_Fint same) { return static_cast<Handle>(same); };
      return true;
    } else {
      return find(convert, ("PMPI_" + kind + "_f2c").c_str()) || find(convert, ("PMPI_" + kind + "_fromint").c_str());
    }
  };
  find(group_from_session, "PMPI_Group_from_session_pset");
  find_conversion(session_of, "Session");
  if (!find_conversion(file_of, "File")) file_of = [](MPI_Fint /*file*/) { return MPI_File{}; };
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
  if (!world) return false;
#else
  world = MPI_COMM_WORLD;
  no_communicator = MPI_COMM_NULL;
  no_request = MPI_REQUEST_NULL;
  no_type = MPI_DATATYPE_NULL;
  byte = MPI_BYTE;
#endif
  return find_conversion(communicator_of, "Comm") && find_conversion(window_of, "Win") &&
         find_conversion(type_of, "Type") && find_conversion(request_of, "Request") &&
         find_conversion(group_of, "Group") && find(initialized, "PMPI_Initialized") &&
         find(finalized, "PMPI_Finalized") && find(query_thread, "PMPI_Query_thread") &&
         find(comm_get_parent, "PMPI_Comm_get_parent") && find(comm_test_inter, "PMPI_Comm_test_inter") &&
         find(comm_group, "PMPI_Comm_group") && find(comm_remote_group, "PMPI_Comm_remote_group") &&
         find(win_get_group, "PMPI_Win_get_group") && find(group_rank, "PMPI_Group_rank") &&
         find(group_size, "PMPI_Group_size") && find(group_translate_ranks, "PMPI_Group_translate_ranks") &&
         find(group_free, "PMPI_Group_free") && find(type_size, "PMPI_Type_size_x") &&
         find(get_count, "PMPI_Get_count") && find(get_elements, "PMPI_Get_elements_x") &&
         find(test_cancelled, "PMPI_Test_cancelled") && find(request_get_status, "PMPI_Request_get_status") &&
         find(error_class, "PMPI_Error_class") && find(comm_rank, "PMPI_Comm_rank") &&
         find(comm_size, "PMPI_Comm_size") && find(comm_remote_size, "PMPI_Comm_remote_size") &&
         find(topo_test, "PMPI_Topo_test") && find(cartdim_get, "PMPI_Cartdim_get") &&
         find(cart_shift, "PMPI_Cart_shift") && find(graph_neighbors_count, "PMPI_Graph_neighbors_count") &&
         find(graph_neighbors, "PMPI_Graph_neighbors") &&
         find(dist_graph_neighbors_count, "PMPI_Dist_graph_neighbors_count") &&
         find(dist_graph_neighbors, "PMPI_Dist_graph_neighbors");
}

}  // namespace ranksight::probe
