#pragma once

#include <functional>
#include <list>
#include <random>
#include "verdict/detectors/all.hpp"
#include "verdict/evidence/evidence.hpp"

namespace ranksight::testing {

constexpr Time millisecond = 1'000'000;

// A run in which all ranks meet after each step, so that a step lasts as long as its busiest rank's work.
class MadeUpRun {
 public:
  using Work = std::function<double(std::uint32_t rank, std::size_t step)>;  // in milliseconds

  MadeUpRun(std::uint32_t ranks, std::size_t steps);

  // With 1% of noise.
  MadeUpRun& works(std::string_view function, const Work& work);

  template <class Kind>
  std::vector<Found<Kind>> find() {
    return Kind::find(finished());
  }

  std::vector<std::string_view> kinds_found();

  FunctionTable functions;
  Evidence evidence{functions};

 private:
  const Evidence& finished();

  WorkTable table_;
  std::mt19937 random_{1};
};

}  // namespace ranksight::testing
