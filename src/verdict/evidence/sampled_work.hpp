// Where the ranks' main threads work, as their samples have it.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "model/ids.hpp"

namespace ranksight {

struct SampledExcess {
  FunctionId function = FunctionId::idle;
  double own = 0;
  double usual = 0;  // the other ranks' median

  std::uint64_t samples() const;
};

class SampledWork {
 public:
  void add(std::uint32_t rank, FunctionId function, Time time) { times_[function][rank] += time; }

  // The function that has much of a rank's `amount` of extra work, if one has and the samples are enough to tell.
  std::optional<SampledExcess> excess_of(std::uint32_t rank, double amount, std::span<const std::uint32_t> ranks) const;

 private:
  std::map<FunctionId, std::map<std::uint32_t, Time>> times_;
};

// Whether so much time is more than a few samples.
bool is_well_sampled(double time);

}  // namespace ranksight
