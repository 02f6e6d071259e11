// What has changed between runs, and why.
#pragma once

#include "study/diff.hpp"

namespace ranksight {

// "AFTER takes 12.3% longer: 9.10 ms instead of 8.10 ms."
std::string span_sentence(const BeforeAfter& span);
std::string step_sentence(const BeforeAfter& length);

// The first is the headline.
std::vector<std::string> opening_of(const Diff& diff);

// "+1.20 ms". Empty for no change.
std::string signed_text(const BeforeAfter& change, std::string (*text)(Int128));

// "+8.1% to +12.0%". Empty where the noise is not known.
std::string interval_text(const BeforeAfter& change);

}  // namespace ranksight
