#include "base/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/units.hpp"

namespace ranksight {

void Diagnostics::note(const Flaw& flaw, Place place, std::uint64_t count) {
  if (count == 0) return;
  const std::scoped_lock lock(mutex_);
  Tally& tally = tallies_.try_emplace(flaw.code, Tally{flaw, place, 0}).first->second;
  tally.count += count;
  if (place < tally.first) tally.first = std::move(place);
}

void Diagnostics::add(Warning warning) {
  const std::scoped_lock lock(mutex_);
  worded_.push_back(std::move(warning));
}

std::vector<Warning> Diagnostics::warnings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Warning> all = worded_;
  for (const auto& [code, tally] : tallies_) {
    std::string text(tally.flaw.rest);
    if (!tally.flaw.noun.empty()) text = fmt::format("{} {}", counted(tally.count, tally.flaw.noun), text);
    if (!tally.first.text.empty()) text += fmt::format(" ({}{})", tally.count > 1 ? "first: " : "", tally.first.text);
    all.push_back({std::string(code), tally.count, std::move(text)});
  }
  std::ranges::sort(all, {}, [](const Warning& warning) { return std::tie(warning.code, warning.text); });
  return all;
}

}  // namespace ranksight
