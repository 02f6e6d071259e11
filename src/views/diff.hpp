#pragma once

#include "engine/request.hpp"
#include "render/answer.hpp"
#include "study/diff.hpp"

namespace ranksight {

enum class DiffTable { functions, span, ranks, traffic, causes };

Answer diff_answer(const Diff& diff, DiffTable csv, const Top& top);

// `subject` names the runs.
void write_diff_page(const Diff& diff, const std::string& subject, const Filter& filter,
                     std::span<const Warning> warnings, Output& output);

// Of its exclusive time, or "new" or "gone".
std::string relative_text(const FunctionChange& function);

}  // namespace ranksight
