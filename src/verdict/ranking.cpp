#include "verdict/ranking.hpp"

#include <algorithm>

#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

Int128 draw(Int128 wanted, const Claim& claim, Ledger& from) {
  Int128 drawn = 0;
  for (const Cause cause : claim.causes) {
    const Int128 part = std::min(wanted - drawn, from[cause]);
    from[cause] -= part;
    drawn += part;
  }
  return drawn;
}

// False if too little is left for it.
bool settle_claim(Finding& finding, const Ledger& whole, Ledger& unclaimed) {
  if (!finding.lost || whole.workers == 0) return true;
  Ledger untouched = whole;
  Ledger left = unclaimed;
  const Int128 alone = draw(*finding.lost, finding.claim, untouched);
  const Int128 lost = draw(*finding.lost, finding.claim, left);
  const double kept = alone == 0 ? 1 : share(lost, alone);
  const double least = finding.claim.least_share;
  if (least > 0 ? share(lost, whole.judged()) < least : kept < threshold::least_unclaimed) return false;
  unclaimed = left;
  finding.lost = lost;
  if (finding.saving && least > 0) finding.saving = static_cast<Time>(kept * static_cast<double>(*finding.saving));
  return true;
}

}  // namespace

void rank_findings(std::vector<Finding> findings, Verdict& verdict) {
  Ledger unclaimed = verdict.ledger;
  std::vector<Finding> kept;
  for (Finding& finding : findings) {
    if (settle_claim(finding, verdict.ledger, unclaimed)) kept.push_back(std::move(finding));
  }

  std::ranges::stable_sort(kept, std::greater(),
                           [&](const Finding& one) { return std::pair(is_unfinished(one), one.lost.value_or(-1)); });
  Int128 most = 0;
  for (const Finding& finding : kept) most = std::max(most, finding.lost.value_or(0));
  std::erase_if(kept, [&](const Finding& one) {
    return one.lost && share(*one.lost, most) < threshold::least_beside_the_main &&
           share(*one.lost, verdict.ledger.judged()) < threshold::least_steady_cost &&
           share(one.saving.value_or(0), verdict.judged.length) < threshold::least_steady_cost;
  });
  // The stretches of a long recording stand for all of it.
  for (Finding& finding : kept) {
    const Judged& judged = verdict.judged;
    if (finding.saving && judged.summed > 0 && !std::holds_alternative<StartUp>(finding.facts))
      *finding.saving += static_cast<Time>(share(*finding.saving, judged.length) * static_cast<double>(judged.summed));
  }
  const bool has_others = std::ranges::any_of(
      kept, [](const Finding& one) { return one.lost && !std::holds_alternative<StartUp>(one.facts); });
  const bool is_ailing =
      verdict.ledger.judged() > 0 && verdict.ledger.share_of(Cause::useful) < threshold::healthy_useful;
  for (Finding& finding : kept) {
    const StartUp* const start = std::get_if<StartUp>(&finding.facts);
    const bool is_long =
        share(finding.saving.value_or(0), verdict.judged.length) >= threshold::start_up_worth_a_finding;
    if (start && (has_others || !(is_long || is_ailing))) {
      verdict.minor_starts.push_back({*start, finding.focus, finding.lost, finding.saving});
    } else {
      verdict.findings.push_back(std::move(finding));
    }
  }
}

}  // namespace ranksight
