#pragma once

#include "read/mpe/canvas.hpp"
#include "read/mpe/clog2_definitions.hpp"

namespace ranksight::mpe {

enum class Knowledge : std::uint8_t {
  partial,  // definitions are taken up as they come
  complete,
};

// Pairs a log's events into states and draws them, with its messages. With partial knowledge it gives up, having noted
// nothing, at the first record that a definition further on could change; then it returns false.
bool draw_records(Blocks& blocks, const Preamble& preamble, Definitions& definitions, Knowledge knowledge,
                  Canvas& canvas, Reading& reading);

}  // namespace ranksight::mpe
