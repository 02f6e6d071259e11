#include "made_up_evidence.hpp"
#include <algorithm>
#include "verdict/ranking.hpp"

namespace ranksight::testing {
namespace {

class LockStep final : public LoopEvents {
 public:
  explicit LockStep(const WorkTable& table) : table_(table) {}

  std::vector<Outcome> replay(std::vector<Trial> trials) const override {
    std::vector<Outcome> outcomes(trials.size());
    std::ranges::transform(trials, outcomes.begin(), [&](const Trial& trial) { return replay_without(trial.without); });
    return outcomes;
  }

  Outcome replay_without(const Lineup& suspects) const {
    const std::size_t ranks = table_.rows.size();
    Outcome outcome{0, std::vector<Time>(ranks), std::vector<Int128>(ranks), {}};
    for (std::size_t step = 0; step < table_.bins; ++step) {
      std::vector<float> then(ranks);
      for (std::uint32_t rank = 0; rank < ranks; ++rank) then[rank] = table_.of(rank, table_.total_column())[step];
      std::vector<float> now = then;
      for (const Suspect* suspect : suspects) {
        for (const Excess& excess : suspect->excesses) now[excess.rank] -= excess.by_bin[step];
      }
      outcome.end += static_cast<Time>(std::ranges::max(now));
      for (std::size_t rank = 0; rank < ranks; ++rank)
        outcome.removed[rank] += static_cast<Time>(then[rank] - now[rank]);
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
  evidence.ledger.workers = ranks;
}

MadeUpRun& MadeUpRun::works(std::string_view function, const Work& work) {
  table_.functions.push_back(function.empty() ? FunctionId::idle : functions.intern(function));
  std::uniform_real_distribution<double> noise(0.99, 1.01);
  for (std::uint32_t rank = 0; rank < table_.rows.size(); ++rank) {
    std::vector<float>& row = table_.rows[rank].work;
    std::vector<float> column(table_.bins);
    for (std::size_t step = 0; step < table_.bins; ++step) {
      row[row.size() - table_.bins + step] += column[step] =
          static_cast<float>(work(rank, step) * millisecond * noise(random_));
    }
    row.insert(row.end() - std::ssize(column), column.begin(), column.end());
  }
  return *this;
}

MadeUpRun& MadeUpRun::loses(Cause cause, Time milliseconds) {
  evidence.ledger[cause] += Int128{milliseconds} * millisecond * evidence.ledger.workers;
  return *this;
}

MadeUpRun& MadeUpRun::calls(std::string_view function, std::uint64_t count, std::uint64_t bytes_each,
                            Time milliseconds) {
  CallSiteRow& row = events.calls.rows.emplace_back();
  row.function = functions.intern(function);
  row.site = sites.intern("src/halo.c", 10 * events.calls.rows.size());
  row.calls = row.messages = count;
  row.time.total = Int128{milliseconds} * millisecond;
  row.bytes = row.carried = Int128{count} * bytes_each;
  return *this;
}

const Evidence& MadeUpRun::finished() {
  if (table_.functions.empty() || !evidence.loops.empty()) return evidence;
  Judged& judged = evidence.judged;
  Ledger& ledger = evidence.ledger;
  auto steps = std::make_unique<LockStep>(table_);
  for (const std::uint32_t rank : judged.chosen)
    ledger[Cause::useful] += static_cast<Time>(table_.sum_of(rank, table_.total_column()));
  ledger[Cause::imbalance] += Int128{steps->replay_without({}).end} * judged.chosen.size() - ledger[Cause::useful];
  judged.elapsed = judged.length = ledger.span_of(judged.all_time = ledger.total());
  evidence.loops.push_back(
      {table_, {table_, judged.chosen}, {find_excesses(judged, functions, table_), judged, table_}, std::move(steps)});
  return evidence;
}

Verdict MadeUpRun::verdict() {
  Verdict made;
  made.judged = finished().judged;
  made.ledger = evidence.ledger;
  rank_findings(detect(evidence), made);
  return made;
}

std::vector<std::string_view> MadeUpRun::kinds_found() {
  std::vector<std::string_view> kinds;
  for (const Finding& finding : verdict().findings)
    kinds.push_back(std::visit([](const auto& facts) { return facts.kind; }, finding.facts));
  return kinds;
}

}  // namespace ranksight::testing
