#pragma once

#include "read/format.hpp"

namespace ranksight::perfetto {

// Perfetto's protobuf traces, of which the track events are read.
extern const Format format;

}  // namespace ranksight::perfetto
