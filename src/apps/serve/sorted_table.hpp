#pragma once

#include "apps/serve/query.hpp"

namespace ranksight {

// Writes the first `top` of the rows in whose texts `find` occurs, by the field `sort`, `rising` or not. Names of
// fields are as in CSV. Beside them go `count`, of such rows, and `total`, of all. Rows that differ in `unit` stay
// apart.
void write_sorted(std::string_view name, const Table& table, const Query& query, JsonWriter& json);

}  // namespace ranksight
