#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "base/error.hpp"
#include "model/clock.hpp"
#include "model/role.hpp"
#include "model/selection.hpp"

namespace ranksight::testing {
namespace {

TEST(RankClock, AddsOffsetAndDriftAndTakesTheOrigin) {
  const RankClock clock({.offset = 50, .drift = 0.001, .anchor = 1000}, 200);
  EXPECT_EQ(clock.place(1000), 850);
  EXPECT_EQ(clock.place(11'000), 10'860);
}

TEST(RankClock, LocalIsTheEarliestTimePlacedAtOrAfter) {
  std::mt19937_64 random(1);
  const auto within = [&](Time most) { return std::uniform_int_distribution<Time>(-most, most)(random); };
  for (int round = 0; round < 3000; ++round) {
    const Time origin = round % 2 == 0 ? within(1000) : 1'700'000'000'000'000'000;
    const double drift = round % 3 == 0 ? 0 : static_cast<double>(within(1000)) * 1e-5;
    const RankClock clock({within(1'000'000), drift, origin + within(1'000'000)}, origin);
    const Time placed = within(1'000'000'000'000);
    const Time local = clock.local(placed);
    ASSERT_GE(clock.place(local), placed) << "round " << round;
    ASSERT_LT(clock.place(local - 1), placed) << "round " << round;
  }
}

TEST(RankClock, AllOfTimeHoldsEveryValidTime) {
  for (const double drift : {0.0, 1e-4, -1e-4}) {
    const Window all = RankClock({.offset = -7, .drift = drift}, 1'700'000'000'000'000'000).local(Window{});
    EXPECT_TRUE(all.contains(-time_limit) && all.contains(time_limit)) << drift;
  }
}

TEST(Role, KnowsTheRoutinesOfMpiInEverySpelling) {
  for (const char* name : {"MPI_Allreduce", "int MPI_Allreduce(const void *) C", "PMPI_Allreduce_c", "mpi_allreduce_",
                           "pmpi_allreduce_f08ts_ [libmpifort.so.12]"})
    EXPECT_EQ(role_by_name(name).collective, Collective::all_reduce) << name;
  for (const char* name : {"MPI_Init", "MPI_Irecv", "MPI_Send_init", "MPI_Win_fence", "MPI_Iprobe", "MPI_Comm_c2f"})
    EXPECT_EQ(role_by_name(name).category, Category::communication) << name;
  EXPECT_EQ(role_by_name("MPI_File_write_at").category, Category::io);
}

TEST(Role, TakesAProgramsOwnRoutinesForWork) {
  for (const char* name : {"mpi_timestep", "mpi_send_halo", "MPI_barrier_test", "mpi_", "solve"})
    EXPECT_EQ(role_by_name(name).category, Category::compute) << name;
}

TEST(Selection, TakesRanksAndRangesWithBlanks) {
  const Selection selection(" 8, 0 - 2,1", "");
  std::vector<Rank> chosen;
  for (Rank rank = 0; rank < 12; ++rank) {
    if (selection.includes(rank, "")) chosen.push_back(rank);
  }
  EXPECT_EQ(rank_list_text(chosen), "0-2,8");
  EXPECT_FALSE(selection.is_everything());
  EXPECT_TRUE(Selection("", "").is_everything());
}

TEST(Selection, RefusesOtherText) {
  for (const char* ranks : {"a", "3-1", "-1", "1-", "1-2-3", "1,,2", "99999999999"}) {
    EXPECT_THROW(Selection(ranks, ""), UsageError) << ranks;
  }
}

TEST(Selection, NeedsBothRankAndHostAndListsEachRankOnce) {
  LaneTable table;
  table.add({.rank = 2, .host = "node2"});
  table.add({.rank = 0, .thread = 1, .host = "node1"});
  table.add({.rank = 0, .host = "node1"});
  table.add({.rank = 1, .host = "login"});
  table.add({.rank = 3});
  table.add({.rank = 4, .kind = LaneKind::side, .host = "node2"});
  table.add({.rank = 9, .host = "node2"});
  table.seal();
  const Selection selection("0-4", "node?");
  EXPECT_EQ(selection.ranks(table), (std::vector<Rank>{0, 2}));
  EXPECT_EQ(selection.lanes(table).size(), 3U);
  EXPECT_EQ(rank_list_text(Selection("", "*").ranks(table)), "0-2,9");
}

}  // namespace
}  // namespace ranksight::testing
