#pragma once

#include <mpi.h>

#include <string>
#include <type_traits>
#include <vector>

namespace ranksight::fabric {

// The ranks of MPI_COMM_WORLD and their hosts.
class World {
 public:
  World();

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(hosts_.size()); }
  const std::string& host(int rank) const { return hosts_[static_cast<std::size_t>(rank)]; }

  // "host:rank".
  std::string label(int rank) const { return host(rank) + ":" + std::to_string(rank); }

  int right(int distance) const { return (rank_ + distance) % size(); }
  int left(int distance) const { return (rank_ + size() - distance) % size(); }

  // Those on other hosts; on one host, all others.
  std::vector<int> peers() const;

  // Only rank 0 prints.
  void print(const std::string& text) const;

 private:
  int rank_ = 0;
  std::vector<std::string> hosts_;
};

// Every rank's `own`, on every rank.
template <class Item>
std::vector<Item> of_every_rank(const Item& own) {
  static_assert(std::is_trivially_copyable_v<Item>);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::vector<Item> all(static_cast<std::size_t>(size));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, MPI_COMM_WORLD);
  return all;
}

// With that many decimals.
std::string fixed(double number, int decimals = 3);

}  // namespace ranksight::fabric
