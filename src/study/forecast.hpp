// Each part of the span gets a law of its own, since one term is far easier to tell than a sum of them.
#pragma once

#include <variant>

#include "study/scaling.hpp"

namespace ranksight {

struct SizedRun {
  std::size_t size = 0;
  double span = 0;
  SpanParts parts{};
};

// Of one part over all runs.
std::vector<Measured> points_of(const std::string& key, std::span<const SizedRun> runs);

// The runs rise by size.
std::variant<Prediction, Refusal> forecast(std::span<const SizedRun> runs, std::size_t size, const Scaling& scaling);

}  // namespace ranksight
