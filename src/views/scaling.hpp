#pragma once

#include "render/answer.hpp"
#include "study/scaling.hpp"

namespace ranksight {

// Its CSV has a row for each size.
Answer scaling_answer(const Scaling& scaling, const Top& top);

// `subject` names the runs.
void write_scaling_page(const Scaling& scaling, const std::string& subject, std::span<const Warning> warnings,
                        Output& output);

// POP's, each of which may be unknown.
struct ScalingFactor {
  std::string_view field;
  std::string_view heading;
  std::optional<double> value;
};
std::array<ScalingFactor, 5> factors_of(const ScalingSize& size);

// "Ranks"
std::string heading_of_sizes(const Scaling& scaling);

}  // namespace ranksight
