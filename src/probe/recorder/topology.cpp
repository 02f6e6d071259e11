#include "probe/recorder/topology.hpp"

namespace ranksight::probe {
namespace {

// With one to spare, since MPI may refuse a null array even for no neighbours.
std::vector<int> room_for(int count) { return std::vector<int>(static_cast<std::size_t>(count) + 1); }

Topology of_grid(MPI_Comm communicator) {
  int dimensions = 0;
  mpi.cartdim_get(communicator, &dimensions);
  std::vector<int> neighbours;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    int below = MPI_PROC_NULL;
    int above = MPI_PROC_NULL;
    mpi.cart_shift(communicator, dimension, 1, &below, &above);
    neighbours.insert(neighbours.end(), {below, above});
  }
  return {neighbours, neighbours};
}

Topology of_graph(MPI_Comm communicator) {
  int rank = 0;
  int count = 0;
  mpi.comm_rank(communicator, &rank);
  mpi.graph_neighbors_count(communicator, rank, &count);
  std::vector<int> neighbours = room_for(count);
  if (count > 0) mpi.graph_neighbors(communicator, rank, count, neighbours.data());
  neighbours.pop_back();
  return {neighbours, neighbours};
}

Topology of_distributed_graph(MPI_Comm communicator) {
  int in = 0;
  int out = 0;
  int is_weighted = 0;
  mpi.dist_graph_neighbors_count(communicator, &in, &out, &is_weighted);
  Topology topology{room_for(in), room_for(out)};
  Topology weights = topology;
  mpi.dist_graph_neighbors(communicator, in, topology.sources.data(), weights.sources.data(), out,
                           topology.destinations.data(), weights.destinations.data());
  topology.sources.pop_back();
  topology.destinations.pop_back();
  return topology;
}

}  // namespace

Topology Topology::of(MPI_Comm communicator) {
  int kind = MPI_UNDEFINED;
  mpi.topo_test(communicator, &kind);
  if (kind == MPI_CART) return of_grid(communicator);
  if (kind == MPI_GRAPH) return of_graph(communicator);
  return kind == MPI_DIST_GRAPH ? of_distributed_graph(communicator) : Topology{};
}

}  // namespace ranksight::probe
