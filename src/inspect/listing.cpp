#include "inspect/listing.hpp"

#include <map>

#include "base/text.hpp"
#include "model/recorded.hpp"

namespace ranksight {
namespace {

constexpr std::uint64_t margin = 4;

struct TimedSite {
  FunctionId function;
  SiteId site;
  Int128 time;
  bool is_sampled;
  FunctionId callee = FunctionId::idle;
};

std::vector<TimedSite> timed_sites(const Trace& trace, const CallSites& calls) {
  std::vector<TimedSite> all;
  if (trace.recorded) {
    for (const auto& [function, line, time] : trace.recorded->lines) all.push_back({function, line, time, true});
  }
  for (const CallSiteRow& row : calls.rows) all.push_back({row.caller, row.site, row.time.total, false, row.function});
  std::erase_if(all, [&](const TimedSite& one) { return trace.sites[one.site].line == 0; });
  return all;
}

bool is_at(const Site& site, std::string_view place) {
  const std::string whole = site.place();
  return whole == place || whole.ends_with("/" + std::string(place));
}

}  // namespace

Listing listing_of(std::string_view function, std::string_view place, const Trace& trace, const CallSites& calls,
                   const SourceAccess& access, std::uint64_t most_lines) {
  const std::vector<TimedSite> all = timed_sites(trace, calls);
  const FunctionId id = trace.functions.find(function).value_or(FunctionId::idle);
  const auto fit = [&](const TimedSite& one) {
    return std::tuple(!place.empty() && is_at(trace.sites[one.site], place),
                      id != FunctionId::idle && (one.function == id || one.callee == id), one.time,
                      trace.sites[one.site]);
  };
  const auto best = std::ranges::max_element(all, {}, fit);
  if (best == all.end() || (!std::get<0>(fit(*best)) && !std::get<1>(fit(*best)))) return {};
  const Site& centre = trace.sites[best->site];
  const SourceText text = source_text(centre.file, trace, access);
  Listing listing{std::string(centre.file), centre.line, text.withheld, text.is_unchecked};

  std::map<std::uint64_t, ListedLine> lines;
  for (const TimedSite& one : all) {
    const Site& site = trace.sites[one.site];
    const bool is_near = site.line + most_lines / 2 >= centre.line && site.line <= centre.line + most_lines / 2;
    if (site.file != centre.file || !is_near || (one.function != best->function && site.line != centre.line)) continue;
    ListedLine& line = lines.try_emplace(site.line, ListedLine{site.line}).first->second;
    // A function that is inlined on its caller's own line has the same time.
    if (one.is_sampled) line.sampled = std::max(line.sampled, one.time);
    if (!one.is_sampled) line.in_calls += one.time;
  }
  if (listing.withheld == Withheld::no && lines.rbegin()->first > text.lines.size())
    listing.withheld = Withheld::changed;
  if (listing.withheld == Withheld::no) {
    const std::uint64_t last = std::min<std::uint64_t>(lines.rbegin()->first + margin, text.lines.size());
    for (std::uint64_t number = std::max(lines.begin()->first, margin + 1) - margin; number <= last; ++number)
      lines.try_emplace(number, ListedLine{number}).first->second.text = text.lines[number - 1].substr(0, 300);
  }
  for (auto& [number, line] : lines) listing.lines.push_back(std::move(line));
  return listing;
}

}  // namespace ranksight
