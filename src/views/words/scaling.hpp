#pragma once

#include "study/scaling.hpp"

namespace ranksight {

// What limits the scaling, or that nothing does so far.
std::string headline_of(const Scaling& scaling);

// How far it has scaled.
std::string reach_sentence(const Scaling& scaling);

std::string limit_sentence(const ScalingLimit& limit, const Scaling& scaling);
std::string_view advice_for(const ScalingLimit& limit);

// Those that are worth a sentence.
std::span<const ScalingLimit> main_limits(const Scaling& scaling);

// The prediction, or why there is none. Empty if none was asked for.
std::vector<std::string> forecast_sentences(const Scaling& scaling);

// How the runs were made comparable. May be empty.
std::string scaling_note(const Scaling& scaling);

}  // namespace ranksight
