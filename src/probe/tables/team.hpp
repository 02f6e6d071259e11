// The ranks that make a report together. Each library has its own `Team::of`: with MPI, or without.
#pragma once

#include <memory>
#include <optional>

#include "probe/tables/summary.hpp"

namespace ranksight::probe {

class Team {
 public:
  // Collective. Of a communicator as Fortran numbers it, or else of the world.
  static std::unique_ptr<Team> of(std::optional<int> communicator);

  virtual ~Team() = default;
  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  virtual void send(int /*to*/, const std::string& /*bytes*/) {}
  virtual std::string receive(int /*from*/) { return {}; }

  // Collective. Gives all the world's recordings the id of its first.
  virtual void agree_on_run(Journal& /*journal*/) {}

  // In the whole job.
  virtual int world_rank() const;

  // Collective, in about log2(size) steps. Whole on rank 0 alone.
  Summary merged_summary();
};

}  // namespace ranksight::probe
