#include "causes/ledger.hpp"

#include <numeric>

namespace ranksight {

std::string_view name_of(Cause cause) {
  constexpr auto names =
      std::to_array<std::string_view>({"useful", "imbalance", "serialisation", "transfer", "io", "threads", "starved",
                                       "input", "launch", "start_up", "tracing", "unexplained"});
  return names.at(raw(cause));
}

Int128 Ledger::total() const { return std::accumulate(parts.begin(), parts.end(), Int128{0}); }

std::optional<Efficiency> Ledger::efficiency() const {
  if (judged() == 0) return std::nullopt;
  const Int128 if_all_were_busiest = Int128{most_useful} * workers;
  return Efficiency{most_useful == 0 ? 1 : share((*this)[Cause::useful], if_all_were_busiest),
                    std::min(1.0, share(if_all_were_busiest, judged())), share_of(Cause::useful)};
}

}  // namespace ranksight
