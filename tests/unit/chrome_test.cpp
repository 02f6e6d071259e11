#include "read/chrome/chrome.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "read/chrome/times.hpp"
#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

struct ChromeSample {
  std::string text;
  std::vector<std::size_t> event_ends;
};

// Calls whose names and arguments, and the JSON around them, look like events.
ChromeSample chrome_sample(std::mt19937& random, std::size_t count) {
  const std::string decoy = R"({"ph":"X","name":"decoy","pid":9,"tid":9,"ts":1,"dur":1})";
  const std::string decoys = fmt::format("[{0},{0},{0}]", decoy);
  const std::array<std::string, 4> names = {"a", R"(},{\"ph\":\"X\"})", R"(b\\)", R"(\u00e9]})"};
  const std::array<std::string, 4> arguments = {"{}", R"({"x":[[1,2],[]],"y":NaN})", R"({"e":)" + decoys + "}", "{ }"};
  const std::array<std::string, 4> gaps = {",", ",\n", " ,\r\n  ", "\n"};
  const std::string& gap = gaps.at(random() % 4);
  ChromeSample sample{R"({"before":)" + decoys + R"(,"traceEvents":[)", {}};
  for (std::size_t index = 0; index < count; ++index) {
    const std::string& name = names.at(random() % 4);
    const std::string& args = arguments.at(random() % 4);
    const auto tid = random() % 3;
    sample.text += fmt::format(R"({}{{"name":"{}","ph":"X","pid":1,"tid":{},"args":{},"ts":{}.5,"dur":3}})",
                               index == 0 ? "" : gap, name, tid, args, 5 * (index * 7919 % count));
    sample.event_ends.push_back(sample.text.size());
  }
  sample.text += R"(],"after":)" + decoys + R"(,"baseTimeNanoseconds":1000})";
  return sample;
}

struct ChromeResult {
  std::string text;
  std::size_t calls = 0;
  std::size_t warnings = 0;
};

ChromeResult read_chrome(const TemporaryFile& file, const Setup& setup) {
  const Input input(file.path());
  const Recording recording(setup, [&](Reading& reading) { chrome::read({&input, 1}, reading); });
  ChromeResult result{recording.text(), 0, recording.trace.diagnostics.warnings().size()};
  for (const auto& [lane, events] : recording.lanes) {
    result.calls += static_cast<std::size_t>(std::ranges::count(events.steps, StepKind::enter, &Step::kind));
  }
  return result;
}

Setup random_chrome_setup(std::mt19937& random) {
  return {.workers = 1 + random() % 3, .shard_bytes = 1 + random() % (random() % 4 == 0 ? 20 : 1500)};
}

TEST(Chrome, AnyShardsGiveTheSameRun) {
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    const TemporaryFile file(chrome_sample(random, 60).text);
    const ChromeResult whole = read_chrome(file, {});
    EXPECT_EQ(whole.calls, 60);
    EXPECT_EQ(whole.warnings, 0);
    EXPECT_EQ(read_chrome(file, random_chrome_setup(random)).text, whole.text) << round;
  }
}

TEST(Chrome, APrefixKeepsItsWholeEventsAndWarns) {
  std::mt19937 random(2);
  const ChromeSample sample = chrome_sample(random, 8);
  for (std::size_t size = 1; size < sample.text.size(); ++size) {
    const TemporaryFile file(sample.text.substr(0, size));
    const ChromeResult result = read_chrome(file, {.shard_bytes = 1 + random() % 600});
    EXPECT_EQ(result.calls, std::ranges::upper_bound(sample.event_ends, size) - sample.event_ends.begin()) << size;
    EXPECT_EQ(result.warnings, 1) << size;
  }
}

TEST(Chrome, DamageCostsOneEventHoweverTheFileIsCut) {
  constexpr std::string_view harmful = "\"\\{}[],:\n\x01\xFF";
  std::mt19937 random(3);
  for (int round = 0; round < 600; ++round) {
    std::string text = R"({"traceEvents":[)";
    for (int index = 0; index < 20; ++index) {
      std::string event =
          fmt::format(R"({{"ph":"X","name":"f","ts":{},"dur":1,"args":{{"a":["b",{{"c":1}}]}}}})", index);
      const std::size_t at = 1 + random() % (event.size() - 1);
      if (index == 5 || index == 12) event.insert(at, 1, harmful[random() % harmful.size()]);
      text += event + (round % 2 == 0 ? "," : ",\n");
    }
    const TemporaryFile file(text + "{}]}");
    const ChromeResult whole = read_chrome(file, {});
    EXPECT_GE(whole.calls, 18) << text;
    EXPECT_TRUE(whole.calls == 20 || whole.warnings > 0) << text;
    EXPECT_EQ(read_chrome(file, random_chrome_setup(random)).calls, whole.calls) << text;
  }
}

TEST(Chrome, TimesAgreeWithTheGeneralParser) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 20'000; ++round) {
    std::string text = std::to_string(random() >> (round % 64));
    if (round % 3 != 0) text += "." + std::to_string(random()).substr(1, random() % 12);
    std::optional<Time> right = parse_decimal(text, 3);
    if (right && !is_valid_time(*right)) right.reset();
    const std::optional<chrome::FineTime> time = chrome::parse_microseconds(text);
    EXPECT_EQ(time ? std::optional(time->rounded()) : std::nullopt, right) << text;
  }
}

// Keeps annotations as lines of text, for one worker.
struct ChromeAnnotations final : Consumer, Sink {
  Needs needs() const override { return {.timeline = true, .annotations = true}; }
  Sink& local() override { return *this; }
  void add(const Batch& batch) override {
    for (const Annotation& one : batch.annotations) {
      lines.push_back(fmt::format("{} {}-{} {}{}", raw(one.kind), one.begin, one.end, one.name, one.values));
      if (one.id != 0) flows.push_back(one.id);
    }
  }

  std::vector<std::string> lines;
  std::vector<std::uint64_t> flows;
};

TEST(Chrome, AnnotationsArePairedShiftedAndKeptApartByFile) {
  const TemporaryFile file(R"({"traceEvents":[
    {"ph":"X","name":"x","ts":1,"dur":2,"args":{ "a b": [1, 2.50] }},
    {"ph":"X","name":"x","ts":4,"dur":1,"args":{"a":NaN}},
    {"ph":"i","name":"mark","ts":3}, {"ph":"C","name":"heap","ts":4,"args":{"bytes":9}},
    {"ph":"s","name":"go","ts":1,"id":4}, {"ph":"f","name":"go","ts":2,"id":4},
    {"ph":"E","ts":7,"args":{"out":2}}, {"ph":"B","name":"y","ts":6,"args":{"in":1}},
    {"ph":"e","name":"p","ts":8,"id":"1","tid":2}, {"ph":"b","name":"p","ts":2,"id":"1"},
    {"ph":"b","name":"q","ts":3,"id":"1"}, {"ph":"e","name":"q","ts":9,"id":"1"}
    ], "baseTimeNanoseconds": 5})");
  const std::vector<Input> inputs(2, Input(file.path()));
  Trace trace;
  ChromeAnnotations seen;
  const Workspace workspace;
  Progress progress;
  Reading reading{trace, seen, workspace, progress};
  chrome::read(inputs, reading);
  const std::vector<std::string> of_one = {R"(0 1005-3005 {"a b":[1,2.50]})",
                                           R"(0 4005-5005 {"args":"{\"a\":NaN}"})",
                                           "1 3005-3005 mark",
                                           R"(2 4005-4005 heap{"bytes":9})",
                                           "4 1005-1005 go",
                                           "6 2005-2005 go",
                                           R"(0 6005-7005 {"in":1,"out":2})",
                                           "3 2005-8005 p",
                                           "3 3005-9005 q"};
  ASSERT_EQ(seen.lines.size(), 2 * of_one.size());
  seen.lines.resize(of_one.size());
  EXPECT_EQ(seen.lines, of_one);
  ASSERT_EQ(seen.flows.size(), 4);
  EXPECT_EQ(seen.flows[0], seen.flows[1]);
  EXPECT_NE(seen.flows[0], seen.flows[2]);
}

TEST(Chrome, OnlyKernelsAreMarkedAsSuch) {
  const TemporaryFile file(R"([{"ph":"X","cat":"Kernel","name":"gemm","ts":1,"dur":2},
                               {"ph":"X","cat":"gpu_memcpy","name":"copy","ts":4,"dur":2}])");
  const Recording recording({}, std::vector{file.path()});
  const FunctionTable& functions = recording.trace.functions;
  EXPECT_TRUE(functions[functions.find("gemm").value()].is_kernel());
  EXPECT_FALSE(functions[functions.find("copy").value()].is_kernel());
}

}  // namespace
}  // namespace ranksight::testing
