#include "read/hpctoolkit/hpctoolkit.hpp"

#include "read/hpctoolkit/database.hpp"
#include "read/hpctoolkit/legacy.hpp"
#include "read/hpctoolkit/version4.hpp"

namespace ranksight::hpctoolkit {
namespace {

bool is_part(const Input& input) { return part_of(input.head()).has_value(); }

void read_database(std::span<const Input> inputs, Reading& reading) {
  const Database database(inputs);
  reading.trace.timeline = Timeline::sampled;
  if (database.is_version4()) {
    read_version4(database, reading);
  } else {
    read_legacy(database, reading);
  }
}

}  // namespace

constexpr Format format{.name = "hpctoolkit",
                        .recognises = is_part,
                        .read = read_database,
                        .companions = paths_beside,
                        .is_shared_out = true};

}  // namespace ranksight::hpctoolkit
