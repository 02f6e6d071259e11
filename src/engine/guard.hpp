// Keeps every program's outputs from taking the place of a trace.
#pragma once

#include <string>

namespace ranksight {

// Some outputs can be read as traces. Each of those may replace an earlier one of its own kind.
enum class OutputKind { other, index, chrome_export };

// Throws UsageError if the file at `path` is a trace or a part of one, whether or not the command reads it.
void refuse_to_replace_trace(const std::string& path, OutputKind kind = OutputKind::other);

}  // namespace ranksight
