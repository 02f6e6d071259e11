#include <gtest/gtest.h>
#include "made_up_evidence.hpp"

namespace ranksight::testing {
namespace {

using Kinds = std::vector<std::string_view>;
using Ranks = std::vector<Rank>;

double even_work(std::uint32_t /*rank*/, std::size_t /*step*/) { return 10; }

template <class Kind>
void expect_saving(const Found<Kind>& found, double milliseconds) {
  EXPECT_NEAR(static_cast<double>(found.saving.value_or(0)) / millisecond, milliseconds, milliseconds / 20);
}

TEST(Detectors, FindNothingInEvenWork) { EXPECT_EQ(MadeUpRun(8, 40).works("solve", even_work).kinds_found(), Kinds()); }

TEST(SlowRank, NamesTheRankItsFunctionAndTheSaving) {
  MadeUpRun run(8, 40);
  run.works("solve", even_work).works("chemistry", [](auto rank, auto) { return rank == 5 ? 8 : 2; });
  ASSERT_EQ(run.kinds_found(), Kinds{"slow_rank"});
  const Found<SlowRank> found = run.find<SlowRank>().front();
  EXPECT_EQ(found.focus.ranks, Ranks{5});
  EXPECT_EQ(found.focus.hosts, std::vector<std::string>{"node1"});
  EXPECT_EQ(found.focus.lanes, std::vector<std::uint32_t>{5});
  EXPECT_EQ(found.focus.function, "chemistry");
  EXPECT_EQ(found.facts.delay.pattern, Pattern::always);
  expect_saving(found, 40 * 6);
}

TEST(SlowRank, TellsThePhaseAndFocusesOnIt) {
  MadeUpRun run(8, 40);
  run.works("solve", [](auto rank, auto step) { return rank == 2 && step >= 20 && step < 30 ? 20 : 10; });
  const Found<SlowRank> found = run.find<SlowRank>().at(0);
  EXPECT_EQ(found.facts.delay.pattern, Pattern::phase);
  EXPECT_EQ(found.focus.window, (Window{20, 25}));
}

TEST(SlowRank, FocusesOnWhereItStrikesHard) {
  MadeUpRun run(8, 40);
  run.works("solve", [](auto rank, auto step) { return 10 + (rank == 2 ? 4 : 0) * (step >= 30 ? 5 : 1); });
  EXPECT_EQ(run.find<SlowRank>().at(0).focus.window, (Window{30, 35}));
}

TEST(SlowRank, FindsTwoThatHideEachOther) {
  MadeUpRun run(8, 40);
  run.works("solve", [](auto rank, auto) { return rank == 1 || rank == 6 ? 15 : 10; });
  const std::vector<Found<SlowRank>> found = run.find<SlowRank>();
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].facts.saved_with, (Ranks{1, 6}));
  expect_saving(found[0], 40 * 5);
}

TEST(SlowRank, IgnoresTimeThatOnlyMovesBetweenFunctions) {
  MadeUpRun run(8, 40);
  run.works("near", [](auto rank, auto) { return rank == 3 ? 8 : 5; });
  run.works("far", [](auto rank, auto) { return rank == 3 ? 2 : 5; });
  EXPECT_EQ(run.kinds_found(), Kinds());
}

TEST(SlowRank, IsWeakWhereWaitsCannotBeFollowed) {
  MadeUpRun run(4, 40);
  run.evidence.judged.follows_waits = false;
  run.works("solve", [](auto rank, auto) { return rank == 3 ? 15 : 10; });
  EXPECT_TRUE(run.find<SlowRank>().at(0).facts.delay.weak);
}

TEST(Imbalance, TakesManySlowRanksAsOneFinding) {
  MadeUpRun run(16, 40);
  run.works("solve", [](auto rank, auto) { return rank < 5 ? 15 : 10; });
  ASSERT_EQ(run.kinds_found(), Kinds{"imbalance"});
  EXPECT_EQ(run.find<Imbalance>().front().focus.ranks, (Ranks{0, 1, 2, 3, 4}));
}

TEST(WanderingDelay, AccusesNobody) {
  MadeUpRun run(8, 40);
  run.works("solve", [](auto rank, auto step) { return step > 0 && rank == 3 * step % 8 ? 14 : 10; });
  ASSERT_EQ(run.kinds_found(), Kinds{"wandering_delay"});
  expect_saving(run.find<WanderingDelay>().front(), 39 * 4);
}

TEST(SerialPhase, IsAJobOfTheFirstRanksOwn) {
  MadeUpRun run(8, 40);
  run.works("solve", even_work).works("write_plot", [](auto rank, auto) { return rank == 0 ? 5 : 0; });
  ASSERT_EQ(run.kinds_found(), Kinds{"serial_phase"});
  EXPECT_EQ(run.find<SerialPhase>().front().focus.function, "write_plot");
}

TEST(StartUp, IsAFindingOnlyIfItIsLong) {
  for (const double first_step : {60, 400}) {
    MadeUpRun run(8, 40);
    run.works("solve", [&](auto rank, auto step) { return rank == 4 && step == 0 ? first_step : 10; });
    const Verdict verdict = run.verdict();
    EXPECT_EQ(verdict.findings.size(), first_step == 400 ? 1U : 0U);
    EXPECT_EQ(verdict.minor_starts.size(), first_step == 400 ? 0U : 1U);
  }
}

TEST(TinyMessages, WithoutTimesNeedsManyAndSmall) {
  const auto found = [](std::uint64_t count, std::uint64_t size) {
    MadeUpRun run(4, 1);
    run.evidence.message_sites = {{.place = "halo.c:12", .bytes = {Int128{count} * size, count}}};
    return run.find<TinyMessages>();
  };
  EXPECT_EQ(found(40'000, 8).at(0).facts.cost.a_second, 10'000);
  EXPECT_TRUE(found(40'000, 4096).empty());
  EXPECT_TRUE(found(4000, 8).empty());
}

TEST(TrafficHub, IsWhereNearlyAllBytesGo) {
  MadeUpRun run(4, 1);
  std::vector<Flow> flows = {{1, 0, 500, 9000}, {2, 0, 500, 9000}, {3, 0, 500, 9000}};
  run.evidence.flows = flows;
  EXPECT_TRUE(run.find<TrafficHub>().empty());
  run.loses(Cause::transfer, 500);
  EXPECT_EQ(run.find<TrafficHub>().at(0).focus.ranks, Ranks{0});
  flows.back().to = 2;
  EXPECT_TRUE(run.find<TrafficHub>().empty());
}

TEST(Unfinished, FocusesOnTheRankThatWaitsForNobody) {
  MadeUpRun run(3, 1);
  std::vector<Standstill> places = {{.state = Standstill::State::in_call, .awaited = {2}, .ranks = {0, 1}},
                                    {.state = Standstill::State::outside, .ranks = {2}}};
  run.evidence.standstills = places;
  EXPECT_EQ(run.find<Unfinished>().at(0).focus.ranks, Ranks{2});
  EXPECT_TRUE(run.find<Unfinished>().at(0).facts.cycle.empty());
}

TEST(Unfinished, IsADeadlockOnlyWhereBlockedRanksFormACycle) {
  using enum Standstill::State;
  MadeUpRun run(4, 1);
  std::vector<Standstill> places = {{.state = in_call, .awaited = {2}, .ranks = {0, 1}, .is_blocked = true},
                                    {.state = in_call, .awaited = {1}, .ranks = {2}, .is_blocked = true},
                                    {.state = finished, .ranks = {3}}};
  run.evidence.standstills = places;
  EXPECT_EQ(run.find<Unfinished>().at(0).facts.cycle, (Ranks{2, 1}));
  places[1].is_blocked = false;
  EXPECT_TRUE(run.find<Unfinished>().at(0).facts.cycle.empty());
  places[1].is_blocked = true;
  places[2].state = aborted;
  EXPECT_TRUE(run.find<Unfinished>().at(0).facts.cycle.empty());
  EXPECT_EQ(run.find<Unfinished>().at(0).focus.ranks, Ranks{3});
}

TEST(SlowRank, IsFoundWhereNoFunctionStandsOut) {
  MadeUpRun run(8, 40);
  for (int function = 0; function < 200; ++function)
    run.works("f" + std::to_string(function), [](auto rank, auto) { return rank == 2 ? 0.075 : 0.05; });
  ASSERT_EQ(run.kinds_found(), Kinds{"slow_rank"});
  const Found<SlowRank> found = run.find<SlowRank>().front();
  EXPECT_EQ(found.focus.ranks, Ranks{2});
  EXPECT_FALSE(found.focus.function);
  expect_saving(found, 40 * 5);
}

TEST(SlowRank, AccusesNeitherOfTwoThatTakeTurnsInBeingSlow) {
  MadeUpRun run(2, 40);
  run.works("solve", [](auto rank, auto step) { return rank == step / 20 ? 20 : 10; });
  ASSERT_EQ(run.kinds_found(), Kinds{"imbalance"});
  EXPECT_TRUE(run.find<Imbalance>().front().facts.moves);
}

TEST(Imbalance, IsARampOfAnyLength) {
  for (const std::uint32_t ranks : {3U, 4U, 8U, 32U}) {
    MadeUpRun run(ranks, 40);
    run.works("solve", [&](auto rank, auto) { return 4 + 12.0 * rank / (ranks - 1); });
    ASSERT_EQ(run.kinds_found(), Kinds{"imbalance"}) << ranks;
    expect_saving(run.find<Imbalance>().front(), 40 * 6);
  }
}

TEST(Imbalance, NamesIdleRanks) {
  MadeUpRun run(4, 40);
  run.works("solve", [](auto rank, auto) { return rank == 3 ? 0 : 16; });
  ASSERT_EQ(run.kinds_found(), Kinds{"imbalance"});
  const Found<Imbalance> found = run.find<Imbalance>().front();
  EXPECT_EQ(found.focus.ranks, (Ranks{0, 1, 2}));
  EXPECT_EQ(found.facts.idle, Ranks{3});
  expect_saving(found, 40 * 4);
}

TEST(Imbalance, IsALoadThatMovesSlowly) {
  for (const std::size_t stay : {2U, 5U}) {
    MadeUpRun run(8, 80);
    run.works("solve", [&](auto rank, auto step) { return rank == step / stay % 8 ? 20 : 10; });
    EXPECT_EQ(run.kinds_found(), Kinds{"imbalance"}) << stay;
  }
}

TEST(Serialisation, NamesTheChainAndItsCall) {
  MadeUpRun run(4, 40);
  run.works("solve", even_work).loses(Cause::serialisation, 1200);
  run.evidence.critical_path = {.stretches = {{3}, {3}, {2}, {1}, {0}, {3}, {2}},
                                .turns_wait_in = {{"MPI_Recv", "sweep.c:9"}}};
  ASSERT_EQ(run.kinds_found(), Kinds{"serialisation"});
  const Found<Serialisation> found = run.find<Serialisation>().front();
  EXPECT_EQ(found.facts.chain, (Ranks{3, 2, 1, 0}));
  EXPECT_EQ(found.focus.place, "sweep.c:9");
  EXPECT_NEAR(found.facts.working, 1, 0.01);
  expect_saving(found, 1200);
}

TEST(Transfer, IsSharedAmongTinyLargeAndOtherCalls) {
  MadeUpRun run(2, 40);
  run.works("solve", even_work).loses(Cause::transfer, 1000);
  run.calls("MPI_Allreduce", 800'000, 8, 1000).calls("MPI_Sendrecv", 80, 1U << 20U, 600).calls("MPI_Bcast", 80, 8, 400);
  ASSERT_EQ(run.kinds_found(), (Kinds{"tiny_messages", "bandwidth_bound", "lost_time"}));
  const Verdict verdict = run.verdict();
  EXPECT_EQ(verdict.findings[0].focus.place, "halo.c:10");
  EXPECT_EQ(verdict.findings[2].focus.function, "MPI_Bcast");
  expect_saving(verdict.findings[0], 500);
  expect_saving(verdict.findings[1], 300);
  expect_saving(verdict.findings[2], 200);
}

TEST(Transfer, LeavesOutTheWaiting) {
  MadeUpRun run(2, 40);
  run.works("solve", even_work).loses(Cause::transfer, 300);
  run.calls("MPI_Allreduce", 800'000, 8, 5000).calls("MPI_Sendrecv", 80, 1U << 20U, 590);
  const CallSiteRow& row = run.events.calls.rows.front();
  const std::vector<SiteWaits> waits = {
      {.function = row.function, .site = row.site, .split = {.collective = Int128{4990} * millisecond}}};
  run.evidence.waits = waits;
  EXPECT_EQ(run.kinds_found(), Kinds{"bandwidth_bound"});
}

TEST(IoBound, TakesTheWaitingForOneWriterToo) {
  MadeUpRun run(4, 40);
  run.works("solve", even_work).loses(Cause::io, 100).loses(Cause::imbalance, 300);
  run.calls("MPI_File_write", 40, 512, 400);
  run.events.io_saving = run.evidence.judged.ranks[0].io = 400 * millisecond;
  ASSERT_EQ(run.kinds_found(), Kinds{"io_bound"});
  const Finding found = run.verdict().findings.front();
  EXPECT_EQ(found.focus.ranks, Ranks{0});
  EXPECT_EQ(found.focus.function, "MPI_File_write");
  EXPECT_TRUE(found.lost == Int128{1600} * millisecond);
}

TEST(Threads, UnevenRegionsAreToldFromSerialWork) {
  for (const Time serial : {0, 300}) {
    MadeUpRun run(1, 40);
    run.evidence.ledger.workers = 2;
    run.evidence.ledger[Cause::useful] = Int128{500} * millisecond;
    run.loses(Cause::threads, 150);
    run.evidence.threads = {{0,
                             {{0, 1},
                              {400 * millisecond, 100 * millisecond},
                              serial * millisecond,
                              run.functions.intern("read_mesh"),
                              run.functions.intern("relax")},
                             Int128{300} * millisecond}};
    ASSERT_EQ(run.kinds_found(), Kinds{serial == 0 ? "thread_imbalance" : "serial_phase"});
    EXPECT_EQ(run.verdict().findings.front().focus.function, serial == 0 ? "relax" : "read_mesh");
    expect_saving(run.verdict().findings.front(), 150);
  }
}

// Each of six hosts sends to the next in one call, which `is_slow` slows by its sender or its receiver.
std::vector<Found<SlowNetwork>> in_ring(bool sends_block,
                                        const std::function<bool(std::uint32_t, std::uint32_t)>& is_slow) {
  MadeUpRun run(24, 1);
  run.loses(Cause::transfer, 900);
  for (std::uint32_t host = 0; host < 6; ++host) {
    const std::uint32_t before = (host + 5) % 6;
    const std::uint32_t after = (host + 1) % 6;
    const bool is_held = is_slow(before, host) || (sends_block && is_slow(host, after));
    run.events.between_hosts.push_back(
        {4 * host, 4 * host, 10, {4 * before}, {4 * after}, 20, 20e6, (is_held ? 820 : 20) * millisecond});
  }
  return run.find<SlowNetwork>();
}

TEST(SlowNetwork, TellsAHostFromALinkAndFromItsNeighbours) {
  using Hosts = std::vector<std::string>;
  for (const bool sends_block : {false, true}) {
    const auto host = in_ring(sends_block, [](auto from, auto to) { return from == 3 || to == 3; }).at(0);
    EXPECT_EQ(host.facts.fault, SlowNetwork::Fault::host);
    EXPECT_EQ(host.focus.hosts, Hosts{"node3"});
    expect_saving(host, 800);
  }
  const auto from_fourth = [](auto from, auto) { return from == 4; };
  EXPECT_EQ(in_ring(false, from_fourth).at(0).facts.fault, SlowNetwork::Fault::link);
  EXPECT_EQ(in_ring(false, from_fourth).at(0).focus.hosts, (Hosts{"node4", "node5"}));
  // A send that blocks looks like a slow receive, and so like a slow host.
  EXPECT_EQ(in_ring(true, from_fourth).at(0).facts.or_link, (Hosts{"node4", "node5"}));
  EXPECT_TRUE(in_ring(true, [](auto, auto) { return true; }).empty());
}

TEST(SlowRank, NamesASampledFunctionOnlyWithEnoughSamples) {
  for (const Time milliseconds : {20, 200}) {
    MadeUpRun run(4, 40);
    run.works("", [&](auto rank, auto) { return static_cast<double>(milliseconds) / 40 * (rank == 2 ? 2 : 1); });
    const FunctionId solve = run.functions.intern("solve");
    for (std::uint32_t rank = 0; rank < 4; ++rank)
      run.evidence.sampled.add(rank, solve, milliseconds * (rank == 2 ? 2'000'000 : 1'000'000));
    const Focus focus = run.find<SlowRank>().at(0).focus;
    EXPECT_EQ(focus.ranks, Ranks{2});
    EXPECT_EQ(focus.function.value_or(""), milliseconds == 200 ? "solve" : "");
  }
}

TEST(SharedCore, TellsWhoTakesTheCore) {
  using enum SharedCore::Rival;
  const std::vector<std::tuple<RankCores, RankCores, SharedCore::Rival>> cases = {
      {{1, {0}, {0}}, {1, {0}, {0}}, other_ranks},
      {{1, {0, 1}, {1}}, {1, {0, 1}, {1}}, other_ranks},
      {{4, {0, 1}, {0, 1}}, {1, {2}, {2}}, own_threads},
      {{1, {0}, {0}}, {1, {1}, {1}}, other_programs}};
  for (const auto& [starved, other, rival] : cases) {
    MadeUpRun run(2, 40);
    run.works("solve", even_work).loses(Cause::starved, 200);
    run.evidence.cores = {starved, other};
    run.evidence.judged.ranks[1].host = run.evidence.judged.ranks[0].host;
    run.evidence.judged.ranks[0].starved = 400'000'000;
    EXPECT_EQ(run.find<SharedCore>().at(0).facts.rival, rival);
  }
}

TEST(LostTime, KeepsAnAilingRunFromTheAllClear) {
  MadeUpRun run(4, 40);
  run.works("solve", even_work);
  for (const Cause cause : {Cause::io, Cause::threads, Cause::transfer, Cause::unexplained}) run.loses(cause, 30);
  EXPECT_EQ(run.kinds_found(), Kinds{"lost_time"});
}

TEST(LostTime, KnowsACallThatPolls) {
  for (const auto& [call, polls] : {std::pair("MPI_Testany", true), {"MPI_Waitany", false}}) {
    MadeUpRun run(4, 40);
    run.works("solve", even_work).loses(Cause::transfer, 300).calls(call, 160, 8, 1200);
    EXPECT_EQ(run.find<LostTime>().at(0).facts.call.value_or(CallCost{.polls = !polls}).polls, polls);
  }
}

TEST(Ranking, NeverGivesOutMoreThanIsLost) {
  std::mt19937 chance(14);
  for (int round = 0; round < 50; ++round) {
    MadeUpRun run(static_cast<std::uint32_t>(2 + chance() % 8), 30);
    const auto culprit = chance() % 3;
    run.works("solve",
              [&](auto rank, auto) { return 10.0 + (rank <= culprit ? 8 : 0) + (chance() % 20 == 0 ? 15 : 0); });
    run.works("plot", [&](auto rank, auto) { return rank == 0 ? 4 * round % 9 : 0; });
    run.loses(Cause::serialisation, static_cast<Time>(chance() % 200))
        .loses(Cause::unexplained, static_cast<Time>(chance() % 200));
    const Verdict verdict = run.verdict();
    Int128 lost = 0;
    for (const Finding& finding : verdict.findings) lost += finding.lost.value_or(0);
    ASSERT_TRUE(lost <= verdict.ledger.total() - verdict.ledger[Cause::useful]) << round;
    ASSERT_TRUE(!verdict.findings.empty() || !run.evidence.is_ailing()) << round;
  }
}

}  // namespace

}  // namespace ranksight::testing
