#include "base/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include <utility>
#include "base/units.hpp"

namespace ranksight {

void Diagnostics::note(const Flaw& flaw, Place place, std::uint64_t count) {
  if (count == 0 || ignores_) return;
  const std::scoped_lock lock(mutex_);
  auto known = tallies_.find(flaw.code);
  if (known == tallies_.end())
    known = tallies_.emplace(flaw.code, Tally{std::string(flaw.noun), std::string(flaw.rest), place}).first;
  Tally& tally = known->second;
  tally.count += count;
  if (place < tally.first) tally.first = std::move(place);
}

void Diagnostics::add(Warning warning) {
  const std::scoped_lock lock(mutex_);
  if (!ignores_) worded_.push_back(std::move(warning));
}

void Diagnostics::merge(const Diagnostics& other) {
  const bool ignored = std::exchange(ignores_, false);
  for (const auto& [code, tally] : other.tallies_) note({code, tally.noun, tally.rest}, tally.first, tally.count);
  for (const Warning& warning : other.worded_) add(warning);
  ignores_ = ignored;
}

void Diagnostics::clear() {
  tallies_.clear();
  worded_.clear();
}

void Diagnostics::reword(const std::function<std::string(std::string_view)>& change) {
  for (auto& [code, tally] : tallies_) tally.first.text = change(tally.first.text);
  for (Warning& warning : worded_) warning.text = change(warning.text);
}

std::vector<Warning> Diagnostics::warnings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Warning> all = worded_;
  for (const auto& [code, tally] : tallies_) {
    std::string text(tally.rest);
    if (!tally.noun.empty()) text = fmt::format("{} {}", counted(tally.count, tally.noun), text);
    if (!tally.first.text.empty()) text += fmt::format(" ({}{})", tally.count > 1 ? "first: " : "", tally.first.text);
    all.push_back({code, tally.count, std::move(text)});
  }
  std::ranges::sort(all, {}, [](const Warning& warning) { return std::tie(warning.code, warning.text); });
  return all;
}

}  // namespace ranksight
