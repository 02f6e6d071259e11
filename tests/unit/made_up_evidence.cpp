#include "made_up_evidence.hpp"
#include <algorithm>

namespace ranksight::testing {
namespace {

class LockStep final : public LoopEvents {
 public:
  explicit LockStep(const WorkTable& table) : table_(table) {}

  Outcome replay_without(const Lineup& suspects) const override {
    const std::size_t ranks = table_.rows.size();
    Outcome outcome{0, std::vector<Int128>(ranks), std::vector<Int128>(ranks), {}};
    for (std::size_t step = 0; step < table_.bins; ++step) {
      std::vector<float> then;
      for (std::uint32_t rank = 0; rank < ranks; ++rank) then.push_back(table_.of(rank, table_.total_column())[step]);
      std::vector<float> now = then;
      for (const Suspect* suspect : suspects) {
        for (const Excess& excess : suspect->excesses) now[excess.rank] -= excess.by_bin[step];
      }
      outcome.end += static_cast<Time>(std::ranges::max(now));
      for (std::size_t rank = 0; rank < ranks; ++rank) {
        outcome.spared_by_rank[rank] +=
            static_cast<Time>((std::ranges::max(then) - then[rank]) - (std::ranges::max(now) - now[rank]));
      }
    }
    return outcome;
  }

  Window window_of_steps(std::uint32_t /*rank*/, std::size_t first, std::size_t count) const override {
    return {static_cast<Time>(first), static_cast<Time>(first + count)};
  }

  std::vector<std::uint32_t> lanes_of(std::uint32_t rank) const override { return {rank}; }

 private:
  const WorkTable& table_;
};

}  // namespace

MadeUpRun::MadeUpRun(std::uint32_t ranks, std::size_t steps)
    : table_{.steps = Steps{"step", steps, {}}, .bins = steps} {
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    evidence.judged.ranks.push_back({static_cast<Rank>(rank), "node" + std::to_string(rank / 4)});
    evidence.judged.chosen.push_back(rank);
    table_.rows.push_back({std::vector<float>(steps), {0, 1}});
  }
  evidence.judged.elapsed = evidence.judged.length = 1000 * millisecond;
}

MadeUpRun& MadeUpRun::works(std::string_view function, const Work& work) {
  table_.functions.push_back(functions.intern(function));
  std::uniform_real_distribution<double> noise(0.99, 1.01);
  for (std::uint32_t rank = 0; rank < table_.rows.size(); ++rank) {
    std::vector<float>& row = table_.rows[rank].work;
    std::vector<float> column(table_.bins);
    for (std::size_t step = 0; step < table_.bins; ++step)
      row[row.size() - table_.bins + step] += column[step] =
          static_cast<float>(work(rank, step) * millisecond * noise(random_));
    row.insert(row.end() - std::ssize(column), column.begin(), column.end());
  }
  return *this;
}

const Evidence& MadeUpRun::finished() {
  if (table_.functions.empty() || !evidence.loops.empty()) return evidence;
  auto events = std::make_unique<LockStep>(table_);
  evidence.judged.elapsed = evidence.judged.length = events->replay_without({}).end;
  evidence.loops.push_back(
      {table_, {find_excesses(evidence.judged, functions, table_), evidence.judged}, std::move(events)});
  return evidence;
}

std::vector<std::string_view> MadeUpRun::kinds_found() {
  std::vector<std::string_view> kinds;
  for (const Finding& finding : detect(finished()))
    kinds.push_back(std::visit([](const auto& facts) { return facts.kind; }, finding.facts));
  return kinds;
}

}  // namespace ranksight::testing
