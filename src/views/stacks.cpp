#include "views/stacks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "base/units.hpp"

namespace ranksight {
namespace {

using Alike = std::vector<const LaneStack*>;

std::string details_text(const CallDetails& details) {
  return std::string(trimmed(fmt::format("{} {}", details.name, details.values)));
}

std::vector<std::string> names_on(const LaneStack& stack, const Trace& trace) {
  return stack.is_in_gap ? std::vector{std::string(gap_name)} : trace.path(stack.context);
}

std::vector<Alike> grouped_by_stack(const std::vector<LaneStack>& stacks) {
  std::vector<Alike> groups;
  std::map<std::pair<ContextId, bool>, std::size_t> group_of;
  for (const LaneStack& stack : stacks) {
    const auto [entry, is_new] = group_of.try_emplace({stack.context, stack.is_in_gap}, groups.size());
    (is_new ? groups.emplace_back() : groups[entry->second]).push_back(&stack);
  }
  std::ranges::stable_sort(groups, {}, [](const Alike& group) {
    return std::pair(group.front()->context == ContextId::idle && !group.front()->is_in_gap, -std::ssize(group));
  });
  return groups;
}

void print_group(const Alike& group, const Trace& trace, Page& page) {
  std::vector<Rank> ranks;
  for (const LaneStack* stack : group) {
    if (const Rank rank = trace.lanes[stack->lane].rank; ranks.empty() || ranks.back() != rank) ranks.push_back(rank);
  }
  const Lane& first = trace.lanes[group.front()->lane];
  page.heading(
      fmt::format("{} {}", ranks.size() == 1 ? "Rank" : "Ranks", rank_list_text(ranks)),
      group.size() == 1 ? fmt::format("thread {} {}", first.thread, first.name) : counted(group.size(), "lane"));
  const auto print_line = [&](std::string_view text, Ink ink) {
    page.raw_line("  " + page.inked(page.elided(printable(text), page.terminal().width - 2), ink));
  };
  const std::vector<std::string> path = names_on(*group.front(), trace);
  const Category category =
      group.front()->is_in_gap ? Category::compute : trace.innermost(group.front()->context).role.category;
  if (path.empty()) print_line("(idle)", Ink::faint);
  for (const std::string& name : path) print_line(name, &name == &path.back() ? ink_of(category) : Ink::plain);
  const auto innermost_details = [](const LaneStack* stack) {
    return stack->details.empty() ? "" : details_text(stack->details.back());
  };
  const std::string details = innermost_details(group.front());
  if (!details.empty() && std::ranges::count(group, details, innermost_details) == std::ssize(group)) {
    print_line("details: " + details, Ink::faint);
  }
}

}  // namespace

Answer stacks_answer(const std::vector<LaneStack>& stacks, Time time, const Trace& trace, const Top& top) {
  const auto text = [&, time](Page& page) {
    page.heading(fmt::format("Stacks at {}", duration_text(time)), "outermost call first");
    const std::vector<Alike> groups = grouped_by_stack(stacks);
    const std::size_t shown = std::min(groups.size(), top.in_text(20));
    for (const Alike& group : std::span(groups).first(shown)) print_group(group, trace, page);
    page.note_rows_left_out(shown, groups.size(), "distinct stack");
  };
  const Table lanes = table_of(stacks, top.in_data(), [&](Fields& fields, const LaneStack& stack) {
    const Lane lane = stacks.empty() ? Lane{} : trace.lanes[stack.lane];
    std::vector<std::string> details;
    std::ranges::transform(stack.details, std::back_inserter(details), details_text);
    fields.field("id", lane.number);
    fields.field("rank", lane.rank);
    fields.field("thread", lane.thread);
    fields.field("stack", names_on(stack, trace));
    fields.field("details", details);
  });
  return {text, [lanes](JsonWriter& json) { json.table("lanes", lanes); }, lanes};
}

}  // namespace ranksight
