#include "verdict/ranking.hpp"
#include <algorithm>
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

void rank_findings(std::vector<Finding> findings, Verdict& verdict) {
  const auto is_unfinished = [](const Finding& one) { return std::holds_alternative<Unfinished>(one.facts); };
  std::ranges::stable_sort(findings, std::greater(),
                           [&](const Finding& one) { return std::pair(is_unfinished(one), one.lost.value_or(-1)); });
  const bool is_alone = std::ranges::count(findings, false, is_unfinished) == 1;
  for (Finding& finding : findings) {
    const StartUp* const start = std::get_if<StartUp>(&finding.facts);
    const double cost = share(finding.saving.value_or(0), verdict.judged.length);
    if (start && !(is_alone && cost >= threshold::start_up_worth_a_finding)) {
      verdict.minor_starts.push_back({*start, finding.focus, finding.lost, finding.saving});
    } else {
      verdict.findings.push_back(std::move(finding));
    }
  }
}

}  // namespace ranksight
