#pragma once

#include <functional>
#include <string_view>

#include "apps/compat/gasnet_trace/rows.hpp"

namespace ranksight::gasnet_trace {

// Hands the text of the reports to `write`, piece by piece.
void print_reports(const Summary& summary, const Options& options, const std::function<void(std::string_view)>& write);

}  // namespace ranksight::gasnet_trace
