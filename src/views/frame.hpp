#pragma once

#include <string>

#include "analysis/frame.hpp"
#include "render/answer.hpp"

namespace ranksight {

// The columns that text spends on the labels of rows.
std::size_t frame_label_width(const Trace& trace);

// `mark` is the marked function's name, or empty.
Answer frame_answer(const Frame& frame, const Trace& trace, const std::string& mark, const Top& top);

}  // namespace ranksight
