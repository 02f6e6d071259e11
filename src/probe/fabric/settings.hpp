#pragma once

namespace ranksight::fabric {

// mpiGraph's arguments.
struct Settings {
  int size = 16384;  // bytes of a message
  int times = 100;   // rounds for each pair
  int window = 50;   // messages in a round
};

}  // namespace ranksight::fabric
