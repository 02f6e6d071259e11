#pragma once

#include "read/format.hpp"

namespace ranksight::flight_recorder {

// The dumps of PyTorch's flight recorder, one for each rank, as pickles or as JSON.
extern const Format format;

}  // namespace ranksight::flight_recorder
