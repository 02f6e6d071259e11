#pragma once

#include "probe/journal/journal.hpp"

namespace ranksight::probe {

// Copies the names of the user's own program and libraries into the folder of this process's recording, if it has
// one. Not for a signal handler.
void keep_loaded_names();

// As `own_journal`. The first call keeps the names, in case the job is killed.
Journal& journal_with_names();

}  // namespace ranksight::probe
