#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "study/diff.hpp"
#include "study/noise.hpp"
#include "study/scaling.hpp"

namespace ranksight {
namespace {

RunSummary run_with_parts(std::size_t ranks, const std::map<std::string, double>& seconds) {
  RunSummary run{};
  run.totals.loads.resize(ranks);
  double span = 0;
  for (const auto& [name, time] : seconds) span += (run.parts[name] = {Cause::useful, 1e9 * time}).time;
  run.totals.span = std::llround(span);
  return run;
}

// How often a gate at `limit` percent fails.
double rate_of_failing(double slowdown, std::int64_t limit, std::size_t old_runs, std::size_t new_runs) {
  constexpr int trials = 4000;
  std::mt19937_64 random(static_cast<std::size_t>(limit) + old_runs);
  std::normal_distribution noise(1.0, 0.03);
  int failures = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<RunSummary> runs;
    runs.reserve(old_runs + new_runs);
    for (std::size_t nth = 0; nth < old_runs + new_runs; ++nth)
      runs.push_back(run_with_parts(1, {{"solve", noise(random) * (nth < old_runs ? 1 : slowdown)}}));
    const BeforeAfter span = diff_of(std::span(runs).first(old_runs), std::span(runs).last(new_runs)).span.value();
    failures += span.grew_by_more_than(limit, 100) && !span.may_be_noise() ? 1 : 0;
  }
  return share(failures, trials);
}

TEST(Noise, TheGateSeldomCriesWolfAndCatchesATenth) {
  for (const std::int64_t limit : {0, 5}) {
    EXPECT_LT(rate_of_failing(1, limit, 5, 5), 0.035);
    EXPECT_GT(rate_of_failing(1.1, limit, 5, 5), 0.97);
  }
  EXPECT_LT(rate_of_failing(1, 0, 8, 1), 0.035);
  EXPECT_LT(rate_of_failing(1, 0, 2, 3), 0.035);
}

TEST(Noise, QuantilesAreThoseOfTheDensity) {
  constexpr int slices = 20'000;
  for (const double degrees : {1.0, 2.0, 4.0, 5.0, 7.5, 30.0, 200.0}) {
    const double width = t_quantile(degrees) / slices;
    double area = 0;
    for (int slice = 0; slice < slices; ++slice)
      area += width * std::pow(1 + std::pow((slice + 0.5) * width, 2) / degrees, -(degrees + 1) / 2);
    EXPECT_NEAR(2 * area * std::tgamma((degrees + 1) / 2) / std::tgamma(degrees / 2) / std::sqrt(degrees * M_PI), 0.95,
                2e-4);
  }
}

using Program = std::function<std::map<std::string, double>(double p)>;

struct KnownLaw {
  Program program;
  bool is_weak = false;
  std::string limit;
  Term term = Term::constant;
};

std::vector<KnownLaw> known_laws() {
  using Parts = std::map<std::string, double>;
  return {
      {[](double p) { return Parts{{"solve", 100 / p}, {"setup", 2}}; }, false, "setup", Term::constant},
      {[](double p) { return Parts{{"solve", 100 / p + 2}}; }, false, "solve", Term::constant},
      {[](double p) { return Parts{{"solve", 100 / p}, {"sum", 0.4 * std::log2(p)}}; }, false, "sum", Term::logarithm},
      {[](double p) { return Parts{{"solve", 100 / p}, {"gather", 0.05 * p}, {"io", 0.5}}; }, false, "gather",
       Term::linear},
      {[](double p) { return Parts{{"solve", 100 / p}, {"halo", 12 / std::sqrt(p)}}; }, false, "halo",
       Term::surface_3d},
      {[](double p) { return Parts{{"solve", 100 / p}, {"pairs", 0.002 * p * p}}; }, false, "pairs", Term::square},
      {[](double p) { return Parts{{"solve", 10}, {"sum", 0.5 * std::log2(p)}}; }, true, "sum", Term::logarithm},
      {[](double p) { return Parts{{"solve", 10}, {"write", 0.1 * (p - 1)}}; }, true, "write", Term::linear}};
}

Scaling study_of(const KnownLaw& law, double noise, std::uint64_t seed,
                 std::vector<std::size_t> sizes = {2, 4, 8, 16, 32}) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  std::vector<RunSummary> runs;
  for (const std::size_t size : sizes) {
    std::map<std::string, double> parts = law.program(static_cast<double>(size));
    for (auto& [name, time] : parts) time *= 1 + noise * normal(random);
    runs.push_back(run_with_parts(size, parts));
  }
  return scaling_of(runs, {law.is_weak, 4 * sizes.back()});
}

double span_at(const KnownLaw& law, std::size_t size) {
  return static_cast<double>(run_with_parts(size, law.program(static_cast<double>(size))).totals.span.value());
}

TEST(Scaling, ExactLawsAreNamedAndPredicted) {
  for (const KnownLaw& law : known_laws()) {
    const Scaling scaling = study_of(law, 0, 0);
    EXPECT_EQ(scaling.limits.at(0).function, law.limit);
    EXPECT_EQ(scaling.limits.at(0).law, law.term) << law.limit;
    EXPECT_NEAR(static_cast<double>(scaling.prediction.value().span) / span_at(law, 128), 1, 0.001) << law.limit;
    std::size_t last = 2;
    while (last < 2048 && scaling.efficiency_at(static_cast<double>(last + 1), span_at(law, last + 1)) >= 0.5) ++last;
    EXPECT_NEAR(static_cast<double>(scaling.prediction.value().last_efficient.value_or(2048)),
                static_cast<double>(last), 1)
        << law.limit;
  }
}

TEST(Scaling, NoisyRunsArePredictedWithinATenthAndTheirInterval) {
  constexpr int trials = 40;
  for (const KnownLaw& law : known_laws()) {
    int close = 0;
    int covered = 0;
    for (int seed = 0; seed < trials; ++seed) {
      const Prediction one = study_of(law, 0.02, static_cast<std::uint64_t>(seed)).prediction.value_or(Prediction{});
      const double truth = span_at(law, 128);
      close += std::abs(static_cast<double>(one.span) / truth - 1) < 0.1 ? 1 : 0;
      covered += static_cast<double>(one.low) <= truth && truth <= static_cast<double>(one.high) ? 1 : 0;
    }
    // Where the serial time lies in the parallel function, the noise of that hides it.
    EXPECT_GE(close, (law.limit == "solve" ? 0.8 : 0.9) * trials) << law.limit;
    EXPECT_GE(covered, 0.9 * trials) << law.limit;
  }
}

TEST(Scaling, ItDeclinesWhereTheRunsCannotTell) {
  using enum Refusal::Reason;
  const auto reason = [](Program program, std::vector<std::size_t> sizes) {
    return study_of({std::move(program), false, ""}, 0, 0, std::move(sizes)).refusal.value().reason;
  };
  const auto one_function = [](auto time) {
    return [=](double p) { return std::map<std::string, double>{{"f", time(p)}}; };
  };
  EXPECT_EQ(reason(known_laws()[0].program, {2, 4, 4}), few_sizes);
  EXPECT_EQ(reason(one_function([](double p) { return (p == 8 ? 200 : 100) / p; }), {2, 4, 8, 16, 32}), poor_fit);
  EXPECT_EQ(reason(one_function([](double p) { return 100 / p + (p == 32 ? 0.65 : 0); }), {2, 4, 8, 16, 32}),
            fails_backtest);
}

}  // namespace
}  // namespace ranksight
