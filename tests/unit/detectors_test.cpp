#include <gtest/gtest.h>
#include "made_up_evidence.hpp"
#include "verdict/ranking.hpp"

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
    ASSERT_EQ(run.kinds_found(), Kinds{"start_up"});
    Verdict verdict;
    verdict.judged = run.evidence.judged;
    rank_findings(detect(run.evidence), verdict);
    EXPECT_EQ(verdict.findings.size(), first_step == 400 ? 1U : 0U);
    EXPECT_EQ(verdict.minor_starts.size(), first_step == 400 ? 0U : 1U);
  }
}

TEST(TinyMessages, NeedsManyAndSmall) {
  const auto found = [](std::uint64_t count, std::uint64_t size) {
    MadeUpRun run(4, 1);
    run.evidence.message_sites = {{.place = "halo.c:12", .bytes = {Int128{count} * size, count}}};
    return run.find<TinyMessages>();
  };
  EXPECT_EQ(found(40'000, 8).at(0).facts.a_second, 10'000);
  EXPECT_TRUE(found(40'000, 4096).empty());
  EXPECT_TRUE(found(4000, 8).empty());
}

TEST(TrafficHub, IsWhereNearlyAllBytesGo) {
  MadeUpRun run(4, 1);
  std::vector<Flow> flows = {{1, 0, 500, 9000}, {2, 0, 500, 9000}, {3, 0, 500, 9000}};
  run.evidence.flows = flows;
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
  EXPECT_FALSE(run.find<Unfinished>().at(0).facts.all_wait);
  places.back() = {.state = Standstill::State::in_call, .awaited = {0}, .ranks = {2}};
  EXPECT_TRUE(run.find<Unfinished>().at(0).facts.all_wait);
}

}  // namespace

}  // namespace ranksight::testing
