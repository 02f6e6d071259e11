// The text that mpiGraph and ranksight-fabric print.
#pragma once

#include "read/format.hpp"

namespace ranksight::mpigraph {

extern const Format format;

}  // namespace ranksight::mpigraph
