#pragma once

#include "read/hpctoolkit/call_paths.hpp"
#include "read/hpctoolkit/database.hpp"
#include "read/reading.hpp"

namespace ranksight::hpctoolkit {

// experiment.xml, with experiment.mt or *.hpctrace.
void read_legacy(const Database& database, Reading& reading, Contexts contexts = Contexts::paths);

}  // namespace ranksight::hpctoolkit
