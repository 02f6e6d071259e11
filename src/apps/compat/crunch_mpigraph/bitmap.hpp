#pragma once

#include "fabric/test.hpp"
#include "render/output.hpp"

namespace ranksight::crunch_mpigraph {

// The old script's grey BMP. `white` is in MiB/s; the diagonal is white too, and what is unknown is black.
void write_bitmap(const BandwidthTable& table, double white, bool by_distance, Output& output);

}  // namespace ranksight::crunch_mpigraph
