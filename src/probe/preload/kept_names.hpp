#pragma once

namespace ranksight::probe {

// Copies the names of the user's own program and libraries into the folder of this process's recording, if it has
// one. Not for a signal handler.
void keep_loaded_names();

}  // namespace ranksight::probe
