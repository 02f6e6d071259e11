#include "verdict/evidence/evidence.hpp"

#include <set>

#include "base/text.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

bool Evidence::is_ailing() const {
  return ledger.judged() > 0 && ledger.share_of(Cause::useful) < threshold::healthy_useful;
}

double Evidence::least_share(double when_healthy) const {
  return is_ailing() ? std::min(when_healthy, threshold::least_when_ailing) : when_healthy;
}

Int128 Evidence::on_all_workers(Int128 time) const {
  return time * std::max(ledger.workers, judged.chosen.size()) / judged.chosen.size();
}

std::optional<std::string> Evidence::name_of(FunctionId function) const {
  return function == FunctionId::idle ? std::nullopt : std::optional(functions[function].name);
}

std::string Evidence::place_of(SiteId site) const { return std::string(file_name(sites[site].place())); }

Focus Evidence::focus_on(std::span<const std::uint32_t> ranks) const {
  Focus focus;
  std::set<std::string> hosts;
  for (const std::uint32_t rank : ranks) {
    focus.ranks.push_back(judged.ranks[rank].rank);
    if (!judged.ranks[rank].host.empty()) hosts.insert(judged.ranks[rank].host);
  }
  focus.hosts.assign(hosts.begin(), hosts.end());
  return focus;
}

}  // namespace ranksight
