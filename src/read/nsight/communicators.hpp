// MPI's communicators. Each rank tells only its own handles, and its own place in each.
#pragma once

#include <map>
#include <vector>

#include "read/nsight/export_file.hpp"

namespace ranksight::nsight {

struct CommunicatorRow {
  Rank rank;
  Time time;
  Cell handle;
  Cell parent;
  Cell own_rank;  // a duplicate has none of these three
  Cell root;
  Cell number_at_root;
};

// Also tells the file its processes' ranks and the size of its job.
std::vector<CommunicatorRow> read_communicators(ExportFile& file);

struct Communicator {
  std::uint32_t id = 0;
  const std::map<std::int64_t, Rank>* members = nullptr;  // null if it has the order of the whole job

  // no_rank if that member has left no file.
  Rank world_rank(std::int64_t member) const;
};

class Communicators {
 public:
  static constexpr Communicator world{};

  // Those of all files.
  explicit Communicators(std::vector<CommunicatorRow> rows);

  bool knows_any_of(Rank rank) const;

  // What the handle stood for at that time; null if that is not known.
  const Communicator* find(Rank rank, std::int64_t handle, Time time) const;

 private:
  std::map<std::tuple<Rank, std::int64_t, Time>, std::optional<Communicator>> by_handle_;
  std::map<std::uint32_t, std::map<std::int64_t, Rank>> members_;
};

}  // namespace ranksight::nsight
