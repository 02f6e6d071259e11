#include "read/hpctoolkit/hpctoolkit.hpp"

#include "read/hpctoolkit/database.hpp"
#include "read/hpctoolkit/legacy.hpp"
#include "read/hpctoolkit/version4.hpp"
#include "read/rank_roll.hpp"
#include "read/sharing.hpp"

namespace ranksight::hpctoolkit {
namespace {

bool is_part(const Input& input) { return part_of(input.head()).has_value(); }

// A database does not say how many ranks its job had.
void warn_of_missing_ranks(Reading& reading) {
  RankRoll roll;
  for (const Rank rank : reading.trace.lanes.ranks()) roll.add_present(rank);
  for (const std::string& path : reading.lost_files) {
    if (const Rank rank = lane_of_name(path).rank; rank != no_rank) roll.add_lost(rank);
  }
  roll.warn_of_missing(reading.trace.diagnostics);
}

void read_database(std::span<const Input> inputs, Reading& reading) {
  const Database database(inputs);
  note_common_flaws(reading, database.diagnostics());
  reading.trace.timeline = Timeline::sampled;
  if (database.is_version4()) {
    read_version4(database, reading);
  } else {
    read_legacy(database, reading);
  }
  warn_of_missing_ranks(reading);
}

}  // namespace

constexpr Format format{.name = "hpctoolkit",
                        .recognises = is_part,
                        .read = read_database,
                        .companions = paths_beside,
                        .is_shared_out = true,
                        .owner_in_name = owner_in_name};

}  // namespace ranksight::hpctoolkit
