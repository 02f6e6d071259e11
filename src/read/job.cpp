#include "read/job.hpp"

#include <fmt/format.h>

#include "read/copies.hpp"
#include "team/pooling.hpp"

namespace ranksight {
namespace {

constexpr Flaw derived_file{"derived_file", "file", "passed over, since the trace itself is there"};
constexpr Flaw unusable_file{"unusable_file", "file", "passed over that may have held a part of the run"};

std::vector<Input> distinct_inputs(std::span<const Input> inputs, const Format& format, Team& team,
                                   Diagnostics& diagnostics) {
  std::vector<Copy> copies;
  if (team.leads()) copies = find_copies(inputs, format.owner_in_name);
  team.broadcast(copies);
  return without_copies(inputs, copies, diagnostics);
}

}  // namespace

IdMap Job::read(Reading& reading) const {
  Diagnostics& diagnostics = reading.trace.diagnostics;
  diagnostics.ignore(!team_of(reading.workspace).leads());
  note_passed_over(diagnostics);
  for (const PassedOver& file : passed_over) {
    if (file.kind == PassedOver::Kind::lost) reading.lost_files.push_back(file.path);
  }
  const std::vector<Input> distinct = distinct_inputs(inputs, *format, team_of(reading.workspace), diagnostics);
  std::uint64_t bytes = 0;
  for (const Input& input : distinct) bytes += input.stored_size();
  for (const Input& input : tests) bytes += input.stored_size();
  reading.progress.start(bytes);
  reading.trace.format = format->name;
  if (test_format && team_of(reading.workspace).leads())
    test_format->read(distinct_inputs(tests, *test_format, Team::alone(), diagnostics), reading);
  format->read(distinct, reading);
  return pool_trace(reading.trace, team_of(reading.workspace));
}

void Job::note_passed_over(Diagnostics& diagnostics) const {
  for (std::uint64_t place = 0; const PassedOver& file : passed_over) {
    diagnostics.note(file.kind == PassedOver::Kind::derived ? derived_file : unusable_file,
                     {place++, 0, fmt::format("{} {}", file.path, file.why)});
  }
}

}  // namespace ranksight
