#include "verdict/detectors/all.hpp"

namespace ranksight {
namespace {

template <class... Detectors>
std::vector<Finding> run_each(const Evidence& evidence, std::type_identity<std::variant<Detectors...>> /*list*/) {
  std::vector<Finding> all;
  const auto add = [&](auto found) {
    for (auto& one : found)
      all.push_back({std::move(one.facts), std::move(one.focus), one.lost, one.saving, std::move(one.claim)});
  };
  (add(Detectors::find(evidence)), ...);
  return all;
}

}  // namespace

std::vector<Finding> detect(const Evidence& evidence) { return run_each(evidence, std::type_identity<Facts>()); }

}  // namespace ranksight
