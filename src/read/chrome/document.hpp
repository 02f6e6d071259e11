#pragma once

#include "base/input.hpp"
#include "read/chrome/event_parser.hpp"
#include "read/chrome/trace_file.hpp"

namespace ranksight::chrome {

// Hands all events of the input to `file`, in their order, and then what the JSON around them says.
void read_document(const Input& input, Reading& reading, PerWorker<EventParser>& parsers, TraceFile& file);

}  // namespace ranksight::chrome
