#pragma once

#include "base/diagnostics.hpp"
#include "export/calls.hpp"
#include "render/output.hpp"

namespace ranksight {

// A row for each call, by lane and begin, in the form of render/columns.hpp. With `only`, which rises, just of those.
void write_call_columns(const Cut& cut, const std::optional<std::vector<FunctionId>>& only,
                        std::span<const Warning> warnings, Output& output);

}  // namespace ranksight
