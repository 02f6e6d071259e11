#include <gtest/gtest.h>

#include <random>
#include <set>

#include "base/error.hpp"
#include "base/input.hpp"
#include "read/mpe/info.hpp"
#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

constexpr std::array<std::string_view, 3> mpe_samples = {"subcomm.slog2", "subcomm.clog2", "user.clog2"};

std::string mpe_sample(std::string_view name) {
  std::string bytes(100'000, '\0');
  bytes.resize(Input(repository_path("tests/fixtures/mpe/" + std::string(name) + ".gz")).stream()->read(bytes));
  return bytes;
}

std::unique_ptr<Recording> read_mpe(std::string_view bytes, const Setup& setup = {}) {
  const TemporaryFile file(bytes);
  return std::make_unique<Recording>(setup, std::vector{file.path()});
}

std::ptrdiff_t mpe_calls(const Recording& recording) {
  std::ptrdiff_t calls = 0;
  for (const auto& [lane, events] : recording.lanes)
    calls += std::ranges::count(events.steps, StepKind::enter, &Step::kind);
  return calls;
}

// Or the refusal.
std::string mpe_text(std::string_view bytes, const Setup& setup) {
  try {
    return read_mpe(bytes, setup)->text();
  } catch (const Error&) {
    return "refused";
  }
}

TEST(Mpe, ALongerPrefixNeverHasFewerCallsAndACutIsReported) {
  std::mt19937 random(1);
  for (const std::string_view name : mpe_samples) {
    const std::string bytes = mpe_sample(name);
    const std::ptrdiff_t all = mpe_calls(*read_mpe(bytes));
    std::ptrdiff_t before = 0;
    for (std::size_t size = 1024; size < bytes.size(); size += 1 + random() % 1000) {
      const auto recording = read_mpe(bytes.substr(0, size));
      const std::ptrdiff_t calls = mpe_calls(*recording);
      ASSERT_GE(calls, before) << name << ' ' << size;
      ASSERT_TRUE(calls == all ||
                  std::ranges::count(recording->trace.diagnostics.warnings(), "cut_file", &Warning::code));
      before = calls;
    }
    EXPECT_EQ(before, all) << name;
  }
}

TEST(Mpe, DamagedBytesGiveTheSameWithAnyWorkersAndMemory) {
  std::mt19937 random(2);
  for (const std::string_view name : mpe_samples) {
    std::string bytes = mpe_sample(name);
    for (int round = 0; round < 30; ++round) {
      ASSERT_EQ(mpe_text(bytes, {}), mpe_text(bytes, {.workers = 3, .memory = 16'384})) << name << ' ' << round;
      for (int count = 0; count < 3; ++count) bytes[random() % bytes.size()] = static_cast<char>(random());
    }
  }
}

// Ranks by communicator, of the collectives that end calls of `function`.
std::set<std::set<Rank>> groups_calling(const Recording& recording, std::string_view function) {
  std::map<std::uint32_t, std::set<Rank>> members;
  for (const auto& [lane, events] : recording.lanes) {
    for (const Transfer& transfer : events.transfers) {
      if (recording.trace.innermost(transfer.context).name != function) continue;
      members[transfer.communicator].insert(recording.trace.lanes[lane].rank);
    }
  }
  std::set<std::set<Rank>> groups;
  for (const auto& [communicator, ranks] : members) groups.insert(ranks);
  return groups;
}

TEST(Mpe, CollectivesKnowTheirCommunicatorAndFunctionsTheirColour) {
  for (const std::string_view name : {"subcomm.slog2", "subcomm.clog2"}) {
    const auto recording = read_mpe(mpe_sample(name));
    EXPECT_EQ(groups_calling(*recording, "MPI_Allreduce"), (std::set<std::set<Rank>>{{0, 2, 4}, {1, 3, 5}})) << name;
    const FunctionTable& functions = recording->trace.functions;
    EXPECT_EQ(functions[functions.find("MPI_Bcast").value_or(FunctionId::idle)].colour, 0x00FFFFU) << name;
  }
}

TEST(Mpe, EverySendHasItsReceive) {
  for (const std::string_view name : {"subcomm.slog2", "subcomm.clog2", "ring.clog2"}) {
    const auto recording = read_mpe(mpe_sample(name));
    std::multiset<std::tuple<Rank, Rank, std::uint32_t, std::uint64_t>> sends;
    auto receives = sends;
    for (const auto& [lane, events] : recording->lanes) {
      const Rank rank = recording->trace.lanes[lane].rank;
      for (const Transfer& one : events.transfers) {
        if (one.operation == Operation::send) sends.emplace(rank, one.peer, one.communicator, one.tag);
        if (one.operation == Operation::receive) receives.emplace(one.peer, rank, one.communicator, one.tag);
      }
    }
    EXPECT_FALSE(sends.empty()) << name;
    EXPECT_EQ(sends, receives) << name;
  }
}

TEST(Mpe, InfoValuesBecomeJson) {
  using std::string_view_literals::operator""sv;
  const auto layout = mpe::InfoLayout::of_format("n=%h, n=%x %e, \"who\": %s, size=%d, lost=%l");
  const auto info = "\xFF\xFE\0\0\0\xAB\x7F\xC0\0\0\0\2hi\0\0\1\0\0"sv;
  EXPECT_EQ(layout.json(info), R"({"n":-2,"n 2":"0xab","value":null,"\"who\"":"hi","size":256})");
  EXPECT_EQ(layout.message_size(info), 256U);
  EXPECT_EQ(layout.json(""), "");
}

}  // namespace
}  // namespace ranksight::testing
