#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "base/text.hpp"
#include "read/gasnet/usual_line.hpp"
#include "read/shards.hpp"
#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

constexpr std::string_view gasnet_magic = "(U) GASNET_TRACE_MAGIC: I am thread 0 of 1, on node 0 of 1, in job <Ti:j>";

std::string random_gasnet_line(std::mt19937& random, std::size_t microseconds) {
  const auto messages = std::to_array<std::string>({
      fmt::format("(G) GET_NB_LOCAL: sz = {:6},  peer = TM0:{}", random() % 5000, random() % 20),
      fmt::format("(P) PUT: sz = {:6},  node = {}", random(), random() % 4),
      "(P) PUT: sz =      8,  peer = TM1:3",
      "(P) PUTS_BULK: sz =    152",
      fmt::format("(B) BARRIER_WAIT: waittime = {}.{:03}us", random() % 9, random() % 1000),
      "(B) BARRIER_NOTIFYWAIT: notify-wait interval = 14.523us",
      "(B) BARRIER: single-phase barrier time =  0.500us",
      "(B) BARRIER_NOTIFY(team=GASNET_TEAM_ALL,id=0,flags=1)",
      "(S) WAIT_SYNCNBI: waittime =  2.691us",
      "(H) TI_ARRAY_COPY: (80 bytes) 1-D contiguous region copy (local <- local)",
      "(H) TI_ARRAY_COPY: (0 bytes) copy issued as non-blocking, but blocks",
      "(U) GASNET_TRACE_ENTERREGION",
      "(U) GASNET_TRACE_LEAVEREGION",
      std::string(gasnet_magic),
  });
  const std::string site = random() % 4 == 0 ? "" : fmt::format("[src/a.c:{}] ", random() % 300);
  return fmt::format("{}(a{}) {}.{:06}s> {}{}", random() % 3, random() % 2, microseconds / 1'000'000,
                     microseconds % 1'000'000, site, messages.at(random() % messages.size()));
}

// Some of its lines are torn.
std::string random_gasnet_trace(unsigned seed, std::string_view prefix = "", std::string_view ending = "\n") {
  std::mt19937 random(seed);
  std::string text;
  for (std::size_t count = 1; count <= 300; ++count) {
    text.append(prefix).append(random_gasnet_line(random, count * 70'001));
    if (random() % 40 == 0) text += " " + random_gasnet_line(random, count);
    text += ending;
  }
  return text;
}

std::string read_gasnet(std::string_view text, const Setup& setup = {}) {
  const TemporaryFile file(text);
  std::string events = Recording(setup, std::vector{file.path()}).text();
  for (std::size_t at = events.find(file.path()); at != std::string::npos; at = events.find(file.path())) {
    events.replace(at, file.path().size(), "FILE");
  }
  return events;
}

TEST(Gasnet, TheFastPathAgreesWithTheTolerantOne) {
  std::mt19937 random(1);
  std::size_t taken = 0;
  gasnet::UsualLines usual;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = random_gasnet_line(random, random() >> random() % 32);
    if (round % 3 == 1) text.erase(random() % text.size(), random() % 30);
    if (round % 3 == 2) text[random() % text.size()] = static_cast<char>(' ' + random() % 95);
    const std::string padded = text + std::string(1 + shard_padding, '\n');
    usual.scan(std::string_view(padded).substr(0, text.size() + 1));
    gasnet::Line line;
    if (!usual.parse(0, text.size(), line) || !gasnet::node_of(line.id)) continue;
    ++taken;
    ASSERT_TRUE(line == gasnet::parse_line(text)) << text;
  }
  EXPECT_GT(taken, 4000U);
}

TEST(Gasnet, ShardsWorkersAndPrefixesChangeNothing) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    const std::string text = random_gasnet_trace(seed);
    const std::string whole = read_gasnet(text);
    EXPECT_TRUE(contains(whole, "NOTE: issued") && contains(whole, "damaged record"));
    for (const std::size_t bytes : {7U, 100U, 4096U}) {
      EXPECT_EQ(read_gasnet(text, {.workers = 1 + seed % 3, .shard_bytes = bytes}), whole);
    }
    for (const std::string_view prefix : {"", "12: ", "[1,0]<stdout>:", "[3] "}) {
      EXPECT_EQ(read_gasnet(random_gasnet_trace(seed, prefix, "\r\n")), whole) << prefix;
    }
  }
}

TEST(Gasnet, ACutKeepsAllBeforeItAndInventsNothing) {
  const std::string start =
      fmt::format("0 0.000001s> {}\n0 0.000002s> [a.c:5] (P) PUT: sz =   4096,  node = 1\n", gasnet_magic);
  const std::string last = "0 0.000002s> [a.c:5] (P) PUT: sz =   4096,  node = 1";
  for (std::size_t kept = 1; kept < last.size(); ++kept) {
    EXPECT_EQ(read_gasnet(start + last.substr(0, kept)),
              read_gasnet(start) + "1 file cut short; all before the cut is kept (FILE:3)\n");
  }
  EXPECT_EQ(read_gasnet(start + last), read_gasnet(start + last + "\n"));
}

TEST(Gasnet, BarriersAreStatesAndRoundingMakesNoOverlap) {
  EXPECT_EQ(read_gasnet("0> Program ./a (pid=7) starting on hopper at: noon\n"
                        "0 0.000010s> [a.c:1] (B) BARRIER_WAIT: waittime =  5.000us\n"
                        "0 0.000020s> [a.c:2] (B) BARRIER: single-phase barrier time = 10.400us\n"
                        "0 0.000030s> (S) TRY_SYNCNB\n"),
            "lane 0 0 '0' thread 'hopper' 5000 30000\n"
            "5000 1 BARRIER_WAIT\n10000 2 \n10000 1 BARRIER\n20000 2 \n"
            "barrier WAIT 5000 10000 0 -1 0 1 false a.c:1  BARRIER_WAIT\n"
            "barrier SINGLE 9600 20000 0 -1 0 3 false a.c:2  BARRIER\n");
}

}  // namespace
}  // namespace ranksight::testing
