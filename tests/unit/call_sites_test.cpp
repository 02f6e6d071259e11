// What a call site is said to carry, which only the verdict reads.
#include "analysis/call_site_sums.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "read/lane_writer.hpp"
#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

using CallWithRows = std::pair<std::string, std::vector<Transfer>>;

// Calls, bytes, messages and what they carry, by name.
std::map<std::string, std::string> site_figures(const std::vector<CallWithRows>& calls) {
  const Recording run({}, [&](Reading& reading) {
    const LaneId lane = reading.trace.lanes.add({});
    reading.trace.lanes.seal();
    LaneWriter writer(reading, lane);
    for (Time now = 0; const auto& [name, rows] : calls) {
      writer.enter(now += 10, reading.trace.functions.intern(name));
      for (Transfer row : rows) {
        row.time = row.began = now;
        writer.transfer(row);
      }
      writer.leave(now + 5);
    }
    writer.finish();
  });
  const CallSitesQuestion question;
  Accumulated<CallSiteSums> sums(run.trace, question);
  run.replay(sums);
  std::map<std::string, std::string> figures;
  for (const CallSiteRow& row : sums.merged().result().rows) {
    figures[run.trace.functions[row.function].name] =
        fmt::format("{} {} {} {}", row.calls, row.bytes, row.messages, row.carried);
  }
  return figures;
}

TEST(CallSites, ACallCarriesWhatItCompletes) {
  using enum Operation;
  const std::map<std::string, std::string> expected = {{"MPI_Sendrecv", "1 10 2 30"}, {"MPI_Ibcast", "1 64 1 64"},
                                                       {"MPI_Waitall", "1 7 3 76"},   {"MPI_Put", "2 16 2 16"},
                                                       {"MPI_Win_flush", "2 0 2 16"}, {"MPI_File_write", "1 99 1 99"}};
  EXPECT_EQ(site_figures({
                {"MPI_Sendrecv", {{.bytes = 10, .operation = send}, {.bytes = 20, .operation = receive}}},
                {"MPI_Ibcast", {{.bytes = 64, .tag = 3, .operation = collective_start}}},
                {"MPI_Put", {{.bytes = 8, .operation = put}}},
                {"MPI_Put", {{.bytes = 8, .operation = put}}},
                {"MPI_Waitall",
                 {{.tag = 3, .operation = collective_complete},
                  {.bytes = 5, .operation = send_complete},
                  {.bytes = 7, .operation = receive}}},
                {"MPI_Win_flush", {{.operation = visit}}},
                {"MPI_Win_flush", {{.operation = visit}}},
                {"MPI_File_write", {{.bytes = 99, .operation = file}}},
            }),
            expected);
}

}  // namespace
}  // namespace ranksight::testing
