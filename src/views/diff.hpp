#pragma once

#include "analysis/diff.hpp"
#include "render/answer.hpp"

namespace ranksight {

enum class DiffTable { functions, span, ranks, traffic };

Answer diff_answer(const Diff& diff, DiffTable csv, const Top& top);

// "AFTER takes 12.3% longer: 9.10 ms instead of 8.10 ms."
std::string span_sentence(const BeforeAfter& span);

}  // namespace ranksight
