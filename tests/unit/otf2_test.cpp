#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "read/otf2/archive/ticks.hpp"
#include "unit/recording.hpp"

#if RANKSIGHT_HAS_OTF2
#include <otf2/OTF2_GeneralDefinitions.h>
#endif
#if RANKSIGHT_HAS_OTF2 && OTF2_VERSION_MAJOR >= 3
#include "unit/otf2_archive.hpp"
#endif

namespace ranksight::testing {
namespace {

TEST(Otf2, TicksAreScaledAsByDivision) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 100'000; ++round) {
    const std::uint64_t per_second = std::max<std::uint64_t>(random() >> (round % 64), 1);
    const std::uint64_t ticks = random() >> (1 + round / 64 % 63);
    const Int128 exact = rounded_mean(Int128{ticks} * 1'000'000'000, per_second);
    ASSERT_EQ(otf2::TickScale(per_second).time_of(ticks),
              is_valid_time(exact) ? std::optional(static_cast<Time>(exact)) : std::nullopt);
  }
  EXPECT_EQ(otf2::TickScale(1'000'000).time_of(-std::uint64_t{5}), -5000);
  EXPECT_EQ(otf2::TickScale(1'000'000'000).time_of(~std::uint64_t{0}), std::nullopt);
}

#if RANKSIGHT_HAS_OTF2 && OTF2_VERSION_MAJOR >= 3

using Lines = std::vector<std::string>;

const LaneEvents& events_of_lane(const Recording& run, std::size_t number) {
  return run.lanes.at(run.trace.lanes.all()[number]);
}

Lines step_lines(const Recording& run) {
  Lines lines;
  for (const Step& step : events_of_lane(run, 0).steps) {
    lines.push_back(fmt::format("{} {}", step.time, joined(run.trace.path(step.context), ";")));
  }
  return lines;
}

Lines warning_codes(const Recording& run) {
  Lines codes;
  for (const Warning& warning : run.trace.diagnostics.warnings()) codes.push_back(warning.code);
  return codes;
}

TEST(Otf2, LocationsTakeTheRankAndHostOfTheirProcess) {
  Otf2Archive archive(1'000'000);
  archive.location(9, 1, "master");
  archive.location(2, 1, "worker");
  archive.location(1, 7, "stream", OTF2_LOCATION_TYPE_ACCELERATOR_STREAM);
  archive.location(0, 1, "power", OTF2_LOCATION_TYPE_METRIC);
  archive.location(std::uint64_t{1} << 40U, 2, "first");
  archive.location(3, 0, "outsider");
  archive.group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, {std::uint64_t{1} << 40U, 9});
  OTF2_GlobalDefWriter* const global = archive.definitions();
  OTF2_GlobalDefWriter_WriteLocationGroup(global, 7, 0, OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 5, 1);
  OTF2_GlobalDefWriter_WriteLocationGroup(global, 1, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 5, OTF2_UNDEFINED_UINT32);
  OTF2_GlobalDefWriter_WriteSystemTreeNode(global, 5, archive.string("0"), archive.string("socket"), 4);
  OTF2_GlobalDefWriter_WriteSystemTreeNode(global, 4, archive.string("n17"), archive.string("node"), 4);
  OTF2_EvtWriter_MeasurementOnOff(archive.events(0), nullptr, 3, OTF2_MEASUREMENT_ON);
  OTF2_EvtWriter_ThreadJoin(archive.events(9), nullptr, 8, OTF2_PARADIGM_OPENMP);

  const Recording run({}, archive.close());
  const LaneTable& table = run.trace.lanes;
  Lines lanes;
  for (const LaneId id : table.all()) {
    const Lane& lane = table[id];
    lanes.push_back(fmt::format("{}.{} {} {} {}", lane.rank, lane.thread, lane.name, name_of(lane.kind), lane.host));
  }
  EXPECT_EQ(lanes, (Lines{"0.0 first thread ", "1.0 master thread n17", "1.1 worker thread n17", "1.2 stream gpu n17",
                          "2.0 outsider thread ", "1.3 power side n17"}));
  EXPECT_EQ(table[table.all()[5]].extent.first, 3000);
  EXPECT_EQ(table[table.all()[1]].extent.last, 8000);
  EXPECT_EQ(warning_codes(run), Lines{});
}

TEST(Otf2, RegionsAreFunctionsByName) {
  Otf2Archive archive;
  archive.location(0, 0);
  archive.region(2'000'000'000, "meet", OTF2_REGION_ROLE_IMPLICIT_BARRIER);
  archive.region(1, "meet");
  OTF2_EvtWriter* const events = archive.events(0);
  OTF2_EvtWriter_Enter(events, nullptr, 1, 2'000'000'000);
  OTF2_EvtWriter_Enter(events, nullptr, 2, OTF2_UNDEFINED_REGION);
  OTF2_EvtWriter_Leave(events, nullptr, 3, OTF2_UNDEFINED_REGION);
  OTF2_EvtWriter_Leave(events, nullptr, 4, 1);
  OTF2_EvtWriter_Enter(events, nullptr, std::uint64_t{1} << 63U, 1);

  const Recording run({}, archive.close());
  EXPECT_EQ(step_lines(run), (Lines{"1 meet", "2 meet;region 4294967295", "3 meet", "4 "}));
  const Function& meet = run.trace.functions[*run.trace.functions.find("meet")];
  EXPECT_EQ(meet.role.category, Category::synchronisation);
  EXPECT_EQ(run.trace.sites[meet.defined_at], (Site{"solver.c", 12, ""}));
  EXPECT_EQ(warning_codes(run), (Lines{"damaged_record", "undefined_region"}));
}

TEST(Otf2, PeersAreWorldRanks) {
  Otf2Archive archive;
  archive.four_ranks();
  archive.comm(1, OTF2_GROUP_TYPE_COMM_GROUP, {3, 1});
  archive.comm(2, OTF2_GROUP_TYPE_COMM_GROUP, {2, 0}, OTF2_GROUP_FLAG_GLOBAL_MEMBERS);
  archive.comm(3, OTF2_GROUP_TYPE_COMM_SELF, {});
  archive.group(4, OTF2_GROUP_TYPE_COMM_GROUP, {2, 0});
  OTF2_GlobalDefWriter_WriteInterComm(archive.definitions(), 4, 0, 1, 4, 0, OTF2_COMM_FLAG_NONE);
  for (const OTF2_LocationRef location : {1U, 2U}) {
    for (const OTF2_CommRef comm : {0U, 1U, 2U, 3U, 4U, 99U}) {
      OTF2_EvtWriter_MpiSend(archive.events(location), nullptr, 1, 0, comm, 0, 8);
    }
    OTF2_EvtWriter_MpiSend(archive.events(location), nullptr, 1, 2, 1, 0, 8);
  }

  const Recording run({.workers = 2}, archive.close());
  const auto peers = [&](std::size_t lane) {
    std::vector<Rank> ranks;
    for (const Transfer& transfer : events_of_lane(run, lane).transfers) ranks.push_back(transfer.peer);
    return ranks;
  };
  EXPECT_EQ(peers(1), (std::vector{0, 3, 0, 1, 2, no_rank, no_rank}));
  EXPECT_EQ(peers(2), (std::vector{0, 3, 0, 2, 3, no_rank, no_rank}));
  EXPECT_EQ(warning_codes(run), Lines{"unknown_peer"});
}

TEST(Otf2, TransfersCarryWhatMatchingNeeds) {
  Otf2Archive archive;
  archive.four_ranks();
  archive.comm(5, OTF2_GROUP_TYPE_COMM_GROUP, {3, 0});
  archive.comm(6, OTF2_GROUP_TYPE_COMM_SELF, {});
  OTF2_GlobalDefWriter_WriteRmaWin(archive.definitions(), 1, 0, 5, OTF2_RMA_WIN_FLAG_NONE);
  archive.region(0, "MPI_Bcast");
  OTF2_EvtWriter* const events = archive.events(0);
  OTF2_EvtWriter_MpiIrecvRequest(events, nullptr, 1, 70);
  OTF2_EvtWriter_MpiIsend(events, nullptr, 2, 0, 5, 11, 100, 71);
  OTF2_EvtWriter_MpiIrecv(events, nullptr, 3, 2, 0, 12, 200, 70);
  OTF2_EvtWriter_MpiIsendComplete(events, nullptr, 4, 71);
  OTF2_EvtWriter_MpiIsend(events, nullptr, 5, 1, 0, 13, 1, 72);
  OTF2_EvtWriter_MpiRequestCancelled(events, nullptr, 6, 72);
  OTF2_EvtWriter_MpiIsendComplete(events, nullptr, 6, 72);
  OTF2_EvtWriter_Enter(events, nullptr, 7, 0);
  OTF2_EvtWriter_MpiCollectiveBegin(events, nullptr, 8);
  OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, 9, OTF2_COLLECTIVE_OP_BCAST, 5, 0, 16, 16);
  OTF2_EvtWriter_Leave(events, nullptr, 10, 0);
  OTF2_EvtWriter_MpiCollectiveBegin(events, nullptr, 11);
  OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, 12, OTF2_COLLECTIVE_OP_BARRIER, 6, OTF2_UNDEFINED_UINT32, 0, 0);
  OTF2_EvtWriter_RmaPut(events, nullptr, 13, 1, 0, 32, 0);
  OTF2_EvtWriter_RmaGet(events, nullptr, 14, 1, 1, 64, 0);

  const Recording run({}, archive.close());
  const std::vector<Transfer>& transfers = events_of_lane(run, 0).transfers;
  using Row = std::tuple<Operation, Time, Time, Rank, std::uint32_t, std::uint64_t, std::uint64_t, Collective>;
  std::vector<Row> rows;
  rows.reserve(transfers.size());
  for (const Transfer& one : transfers) {
    rows.emplace_back(one.operation, one.began, one.time, one.peer, one.communicator, one.tag, one.bytes,
                      one.collective);
  }
  const std::vector<Row> expected = {{Operation::send, 2, 2, 3, 5, 11, 100, Collective::none},
                                     {Operation::receive, 1, 3, 2, 0, 12, 200, Collective::none},
                                     {Operation::send_complete, 2, 4, 3, 5, 11, 100, Collective::none},

                                     {Operation::collective, 7, 10, 3, 5, 0, 16, Collective::from_root},
                                     {Operation::barrier, 11, 12, no_rank, 6, 0, 0, Collective::other},
                                     {Operation::put, 13, 13, 3, 5, 0, 32, Collective::none},
                                     {Operation::get, 14, 14, 0, 5, 0, 64, Collective::none}};
  EXPECT_EQ(rows, expected);
  EXPECT_EQ(warning_codes(run), Lines{});
}

using TransferRow = std::tuple<Operation, Time, Time, Rank, std::uint64_t, std::uint64_t, Collective>;

std::vector<TransferRow> transfer_rows(const Recording& run) {
  std::vector<TransferRow> rows;
  for (const Transfer& one : events_of_lane(run, 0).transfers)
    rows.emplace_back(one.operation, one.began, one.time, one.peer, one.tag, one.bytes, one.collective);
  return rows;
}

TEST(Otf2, OnlyTheSendThatIsCancelledIsLeftOut) {
  Otf2Archive archive;
  archive.four_ranks();
  OTF2_EvtWriter* const events = archive.events(0);
  OTF2_EvtWriter_MpiIsend(events, nullptr, 1, 1, 0, 5, 10, 70);
  OTF2_EvtWriter_MpiIsendComplete(events, nullptr, 2, 70);
  OTF2_EvtWriter_MpiIsend(events, nullptr, 3, 1, 0, 5, 20, 70);
  OTF2_EvtWriter_MpiIsend(events, nullptr, 4, 1, 0, 5, 30, 71);
  OTF2_EvtWriter_MpiRequestCancelled(events, nullptr, 5, 70);
  OTF2_EvtWriter_MpiIrecvRequest(events, nullptr, 6, 71);
  OTF2_EvtWriter_MpiRequestCancelled(events, nullptr, 7, 71);
  const std::vector<TransferRow> expected = {{Operation::send, 1, 1, 1, 5, 10, Collective::none},
                                             {Operation::send_complete, 1, 2, 1, 5, 10, Collective::none},
                                             {Operation::send, 4, 4, 1, 5, 30, Collective::none}};
  EXPECT_EQ(transfer_rows(Recording({}, archive.close())), expected);
}

TEST(Otf2, CollectivesNeedNotBlockOrWaitForAll) {
  Otf2Archive archive;
  archive.four_ranks();
  archive.region(0, "MPI_Neighbor_alltoall");
  OTF2_EvtWriter* const events = archive.events(0);
  OTF2_EvtWriter_NonBlockingCollectiveRequest(events, nullptr, 1, 70);
  OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, 2, OTF2_COLLECTIVE_OP_SCAN, 0, OTF2_UNDEFINED_UINT32, 4, 4);
  OTF2_EvtWriter_NonBlockingCollectiveComplete(events, nullptr, 3, OTF2_COLLECTIVE_OP_BCAST, 0, 2, 16, 16, 70);
  OTF2_EvtWriter_Enter(events, nullptr, 4, 0);
  OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, 5, OTF2_COLLECTIVE_OP_ALLTOALL, 0, OTF2_UNDEFINED_UINT32, 8, 8);
  OTF2_EvtWriter_Leave(events, nullptr, 6, 0);

  const std::vector<TransferRow> expected = {{Operation::collective_start, 1, 1, no_rank, 70, 0, Collective::none},
                                             {Operation::collective, 2, 2, no_rank, 0, 4, Collective::loose},
                                             {Operation::collective_complete, 1, 3, 2, 70, 16, Collective::from_root},
                                             {Operation::collective, 5, 5, no_rank, 0, 8, Collective::loose}};
  EXPECT_EQ(transfer_rows(Recording({}, archive.close())), expected);
}

TEST(Otf2, AnEpochSignalsFromTheStartOfItsCalls) {
  Otf2Archive archive;
  archive.four_ranks();
  archive.group(7, OTF2_GROUP_TYPE_COMM_GROUP, {0, 3});
  OTF2_GlobalDefWriter_WriteRmaWin(archive.definitions(), 1, 0, 0, OTF2_RMA_WIN_FLAG_NONE);
  OTF2_EvtWriter* const events = archive.events(0);
  for (std::uint32_t id = 0;
       const char* name : {"MPI_Win_post", "MPI_Win_start", "MPI_Win_complete", "MPI_Win_test", "MPI_Win_wait"}) {
    const OTF2_TimeStamp begin = OTF2_TimeStamp{10} * ++id;
    archive.region(id, name);
    OTF2_EvtWriter_Enter(events, nullptr, begin, id);
    OTF2_EvtWriter_RmaGroupSync(events, nullptr, begin + 1,
                                id == 4 ? OTF2_RMA_SYNC_LEVEL_NONE : OTF2_RMA_SYNC_LEVEL_PROCESS, 1, 7);
    OTF2_EvtWriter_Leave(events, nullptr, begin + 2, id);
  }

  constexpr Collective none = Collective::none;
  const std::vector<TransferRow> expected = {
      {Operation::signal, 10, 10, 3, 3, 0, none},    {Operation::signal, 10, 10, 3, 4, 0, none},
      {Operation::signalled, 20, 21, 3, 3, 0, none}, {Operation::signal, 30, 30, 3, 5, 0, none},
      {Operation::signalled, 30, 31, 3, 4, 0, none}, {Operation::signalled, 50, 51, 3, 5, 0, none}};
  EXPECT_EQ(transfer_rows(Recording({}, archive.close())), expected);
}

TEST(Otf2, FilesAndTheTracersOwnTimeHaveRows) {
  Otf2Archive archive(1'000'000);
  archive.location(0, 0);
  OTF2_EvtWriter* const events = archive.events(0);
  OTF2_EvtWriter_BufferFlush(events, nullptr, 1, 3);
  OTF2_EvtWriter_IoOperationComplete(events, nullptr, 4, 0, 512, 0);
  OTF2_EvtWriter_MeasurementOnOff(events, nullptr, 5, OTF2_MEASUREMENT_OFF);
  OTF2_EvtWriter_MeasurementOnOff(events, nullptr, 8, OTF2_MEASUREMENT_ON);
  OTF2_EvtWriter_MeasurementOnOff(events, nullptr, 9, OTF2_MEASUREMENT_OFF);
  OTF2_EvtWriter_ProgramEnd(events, nullptr, 10, 0);

  constexpr Collective none = Collective::none;
  const std::vector<TransferRow> expected = {{Operation::flush, 1000, 1000, no_rank, 0, 2000, none},
                                             {Operation::file, 4000, 4000, no_rank, 0, 512, none},
                                             {Operation::untraced, 5000, 8000, no_rank, 0, 3000, none},
                                             {Operation::untraced, 9000, 10'000, no_rank, 0, time_limit - 9000, none}};
  EXPECT_EQ(transfer_rows(Recording({}, archive.close())), expected);
}

TEST(Otf2, CallingContextsBecomeCalls) {
  Otf2Archive archive;
  archive.location(0, 0);
  archive.region(0, "main");
  archive.region(1, "work");
  archive.region(2, "send");
  constexpr std::uint32_t none = OTF2_UNDEFINED_UINT32;
  for (const auto& [id, region, parent] : {std::tuple(0U, 0U, none), {1, 1, 0}, {2, 2, 0}, {3, 1, 3}}) {
    OTF2_GlobalDefWriter_WriteCallingContext(archive.definitions(), id, region, none, parent);
  }
  OTF2_EvtWriter* const events = archive.events(0);
  OTF2_EvtWriter_CallingContextSample(events, nullptr, 1, 1, 3, 0);
  OTF2_EvtWriter_CallingContextSample(events, nullptr, 2, 1, 1, 0);
  OTF2_EvtWriter_CallingContextSample(events, nullptr, 3, 1, 2, 0);
  OTF2_EvtWriter_CallingContextSample(events, nullptr, 4, 3, 1, 0);  // its own parent
  OTF2_EvtWriter_CallingContextEnter(events, nullptr, 5, 2, 2);
  OTF2_EvtWriter_CallingContextLeave(events, nullptr, 6, 2);

  const Recording run({}, archive.close());
  EXPECT_EQ(step_lines(run),
            (Lines{"1 main", "1 main;work", "3 main", "3 main;work", "5 main", "5 main;send", "6 main", "6 "}));
  EXPECT_EQ(warning_codes(run), (Lines{"damaged_record", "sampled_calls"}));
}

TEST(Otf2, AnExceptionInACallbackReachesTheCaller) {
  Otf2Archive archive;
  archive.location(0, 0);
  archive.region(0, "deeper");
  for (int depth = 0; depth < 40'000; ++depth) OTF2_EvtWriter_Enter(archive.events(0), nullptr, 1, 0);
  EXPECT_THROW(Recording({}, archive.close()), Error);
}

TEST(Otf2, ACutFileKeepsEveryWholeRecordAndNoOther) {
  Otf2Archive archive;
  archive.location(0, 0);
  archive.region(1, "work");
  constexpr Time calls = 34'000;  // four chunks
  for (Time call = 0; call < calls; ++call) {
    OTF2_EvtWriter_Enter(archive.events(0), nullptr, static_cast<OTF2_TimeStamp>(2 * call + 1), 1);
    OTF2_EvtWriter_Leave(archive.events(0), nullptr, static_cast<OTF2_TimeStamp>(2 * call + 2), 1);
  }
  const std::vector<std::string> paths = archive.close();
  const std::string file = archive.path("run/0.evt");
  EXPECT_EQ(events_of_lane(Recording({}, paths), 0).steps.size(), 2 * calls);

  // Each record takes 12 bytes with its time, and begins so.
  const std::string bytes = file_bytes(file);
  const auto start_of = [&](Time time) {
    return bytes.find('\x05' + std::string(reinterpret_cast<const char*>(&time), sizeof time));
  };
  for (const std::size_t chunk : {3U, 2U, 1U, 0U}) {
    for (const int past : {1000, 42, 41, 31, 30, 27, 18, 17, 1, 0, -1, -30}) {
      if (chunk == 0 && past < 0) continue;
      const std::size_t size = chunk * OTF2_CHUNK_SIZE_MIN + static_cast<std::size_t>(past);
      std::filesystem::resize_file(file, size);
      const Recording run({}, paths);
      const Extent extent = run.trace.lanes[LaneId{0}].extent;
      const Time last = extent.empty() ? 0 : extent.last;
      EXPECT_TRUE(last == 0 || start_of(last) + 12 <= size) << size;
      EXPECT_GT(start_of(last + 1) + 12, size);
      EXPECT_EQ(events_of_lane(run, 0).steps.size(), last + last % 2) << size;
      EXPECT_EQ(warning_codes(run).at(0), "cut_file") << size;
    }
  }
}

TEST(Otf2, ZeroesInAFileEndItsLane) {
  Otf2Archive archive;
  archive.location(0, 0);
  for (OTF2_TimeStamp time = 1; time <= 100; ++time)
    OTF2_EvtWriter_MpiCollectiveBegin(archive.events(0), nullptr, time);
  const std::vector<std::string> paths = archive.close();
  // After the header and 50 records of 11 bytes.
  std::fstream(archive.path("run/0.evt")).seekp(18 + 50 * 11) << std::string(64, '\0');

  const Recording run({}, paths);
  EXPECT_EQ(run.trace.lanes[LaneId{0}].extent.last, 49);
  EXPECT_EQ(warning_codes(run), Lines{"damaged_file"});
}

#else

TEST(Otf2, Archives) { GTEST_SKIP() << "writing the test archives needs libotf2 3"; }

#endif

}  // namespace
}  // namespace ranksight::testing
