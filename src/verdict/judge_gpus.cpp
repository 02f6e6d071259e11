#include "verdict/judge_gpus.hpp"

#include "causes/exchanges.hpp"
#include "gpu/accounts.hpp"
#include "gpu/replay.hpp"
#include "verdict/ranking.hpp"

namespace ranksight {
namespace {

// A GPU has no core to lack, and no threads to even out.
class PassesOverGpus final : public RunEvents {
 public:
  PassesOverGpus(const Scope& scope, const WaitStates& waits, const GpuPricer& pricer)
      : scope_(scope), waits_(waits), pricer_(pricer) {}

  const CallSites& call_sites() const override { return none_; }
  std::vector<Exchange> exchanges() const override { return exchanges_of(scope_, waits_); }
  Time saving_without_io() const override { return pricer_.saving(cure_without({Doing::files})); }
  Time saving_without_starving(Network /*network*/) const override { return 0; }
  Time saving_if_less_busy(std::span<const Time> /*by_rank*/) const override { return 0; }

 private:
  const Scope& scope_;
  const WaitStates& waits_;
  const GpuPricer& pricer_;
  CallSites none_;
};

// Of the GPU that has most.
std::size_t judged_steps(const GpuJob& job, const GpuFacts& facts) {
  std::ptrdiff_t most = 0;
  for (const GpuLoad& gpu : facts.loads)
    most = std::max(most, std::ranges::count_if(gpu.load_by_step, [](Time load) { return load > 0; }));
  return job.step_numbers.empty() ? 0 : static_cast<std::size_t>(most);
}

}  // namespace

void judge_gpus(const GpuJob& job, const Scope& scope, const WaitStates& waits, const std::string& step,
                Verdict& verdict) {
  const GpuFacts facts = facts_of(job, scope);
  const GpuReplay replay(job, scope.graph);
  verdict.ledger = ledger_of(job, facts, replay, scope);
  verdict.gpu_tables = facts.tables;
  if (!scope.graph.is_empty()) verdict.critical_path = critical_path_of(job, scope);
  Judged& judged = verdict.judged;
  judged.is_of_gpus = true;
  judged.all_time = verdict.ledger.judged();
  judged.length = verdict.ledger.span_of(judged.all_time);
  judged.steps = judged.is_cut ? 0 : judged_steps(job, facts);
  if (judged.steps > 1) {
    const std::string marker(step.empty() ? step_label.substr(0, step_label.size() - 1) : step);
    verdict.iterations = Iterations{marker, judged.steps, judged.length / static_cast<Time>(judged.steps)};
  }

  const PassesOverGpus passes(scope, waits, replay);
  Evidence evidence{.functions = scope.trace.functions,
                    .sites = scope.trace.sites,
                    .events = passes,
                    .judged = judged,
                    .ledger = verdict.ledger,
                    .critical_path = verdict.critical_path,
                    .gpus = GpuEvidence{facts, replay}};
  if (verdict.waits) evidence.waits = verdict.waits->by_site;
  if (judged.all_time > 0) rank_findings(detect(evidence), verdict);
}

}  // namespace ranksight
