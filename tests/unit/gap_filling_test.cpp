#include "read/recording/gap_filling.hpp"

#include <gtest/gtest.h>

#include <random>

#include "read/recording/frame_names.hpp"

namespace ranksight::recording {
namespace {

constexpr Time tick = 4'000'000;
constexpr std::size_t asleep = 0;

// A thread whose every moment is known. Its gaps hold functions 1 and 2 and maybe sleep, and a call follows each.
struct KnownThread {
  KnownThread(std::uint64_t seed, Time usual, bool sleeps) {
    std::mt19937_64 random(seed);
    Time now = 0;
    const auto spend = [&](std::optional<std::size_t> frame, Time mean) {
      const Time end = now + mean / 2 + static_cast<Time>(random() % static_cast<std::uint64_t>(mean));
      for (Time at = now / tick * tick + tick; frame && frame != asleep && at <= end; at += tick)
        samples.push_back({at, tick, 0, *frame});
      if (frame) times.at(*frame) += end - now;
      now = end;
    };
    while (now < 10'000 * tick) {
      const Time begin = now;
      spend(1, 3 * usual);
      spend(2, usual);
      if (sleeps) spend(asleep, 6 * usual);
      gaps.push_back({begin, now});
      spend(std::nullopt, usual);
    }
  }

  std::vector<Sample> samples;
  std::vector<Window> gaps;
  std::array<Time, 3> times{};
};

std::array<Time, 3> filled_times(const KnownThread& thread) {
  GapFilling filling(thread.samples);
  for (const Window& gap : thread.gaps) filling.note({}, gap);
  filling.close();
  std::array<Time, 3> times{};
  for (const Window& gap : thread.gaps) {
    std::size_t frame = asleep;
    Time since = gap.begin;
    filling.fill({}, gap, [&](Time begin, GapFilling::Part part, const Sample* sample, const Sample* /*next*/) {
      times.at(frame) += begin - std::exchange(since, begin);
      frame = part == GapFilling::Part::unseen ? asleep : sample->frame;
    });
    times.at(frame) += gap.end - since;
  }
  return times;
}

TEST(GapFilling, GivesEachFunctionItsShareInGapsOfAnyLength) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const KnownThread thread(seed, std::array<Time, 3>{50'000, 1'700'000, 90'000'000}.at(seed % 3), seed % 2 == 1);
    const std::array<Time, 3> filled = filled_times(thread);
    const Time all = thread.times[0] + thread.times[1] + thread.times[2];
    EXPECT_EQ(filled[0] + filled[1] + filled[2], all);
    for (std::size_t frame = 0; frame < 3; ++frame)
      EXPECT_NEAR(share(filled.at(frame), all), share(thread.times.at(frame), all), 0.02) << "seed " << seed;
  }
}

TEST(FrameNames, LoseParametersAndCompilersEndings) {
  EXPECT_EQ(plain_function_name("Pair::compute(int, void (*)(int)) const", ""), "Pair::compute");
  EXPECT_EQ(plain_function_name("(anonymous namespace)::step() [clone .cold]", ""), "(anonymous namespace)::step");
  EXPECT_EQ(plain_function_name("run(int)::{lambda(int)#1}::operator()(int) const", ""),
            "run(int)::{lambda(int)#1}::operator()");
  EXPECT_EQ(plain_function_name("__physics_MOD_radiation.part.0", ""), "physics::radiation");
  EXPECT_EQ(plain_function_name("sweep._omp_fn.2", ""), "sweep (parallel region)");
  EXPECT_EQ(plain_function_name(".omp_outlined._debug__", "/src/a.c"), "a.c (parallel region)");
}

}  // namespace
}  // namespace ranksight::recording
