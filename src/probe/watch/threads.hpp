#pragma once

namespace ranksight::probe {

// From the main thread. It watches that, and each thread and child that the process starts.
void start_watching();

}  // namespace ranksight::probe
