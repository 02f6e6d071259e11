#pragma once

#include "render/fields.hpp"
#include "render/output.hpp"

namespace ranksight {

// One header row, with the names of groups and fields joined by _. Null is an empty cell, and the items of a list are
// joined by semicolons. Text that a spreadsheet would take for a formula is led by an apostrophe.
void write_csv(const Table& table, Output& output);

}  // namespace ranksight
