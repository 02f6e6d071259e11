// The section of an index that holds a fabric test.
#pragma once

#include "model/trace.hpp"
#include "store/container.hpp"

namespace ranksight {

// Each does nothing if there is no test.
void write_fabric(const Trace& trace, ContainerWriter& writer);
void read_fabric(const Container& container, Trace& trace);

}  // namespace ranksight
