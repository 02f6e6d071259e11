// The sections of an index that hold `Trace::recorded`.
#pragma once

#include "store/definitions.hpp"

namespace ranksight {

// Each does nothing if the run is no recording.
void write_recorded(const Trace& trace, const StoredIds& ids, ContainerWriter& writer);
void read_recorded(const Container& container, Trace& trace);

}  // namespace ranksight
