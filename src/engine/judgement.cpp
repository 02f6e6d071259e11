#include "engine/judgement.hpp"

namespace ranksight {

Judgement::Judgement(Run& run) : report(run.report({})), graph(run.graph()) {
  if (report.verdict.ledger.judged() == 0 || !run.trace().has_times()) return;
  scope = std::make_unique<Scope>(run.index(), run.clocks(), graph, Selection(), Window{});
  waits = std::make_unique<WaitStates>(*scope);
  losses = losses_of(*scope, *waits, report.verdict.ledger);
}

}  // namespace ranksight
