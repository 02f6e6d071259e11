#pragma once

#include "read/hpctoolkit/database.hpp"
#include "read/reading.hpp"

namespace ranksight::hpctoolkit {

// meta.db, profile.db and trace.db.
void read_version4(const Database& database, Reading& reading);

}  // namespace ranksight::hpctoolkit
