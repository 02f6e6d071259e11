#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "render/colours.hpp"
#include "views/report_page_parts.hpp"
#include "views/short_names.hpp"
#include "views/words/source.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_paths = 400;
constexpr double least_path_share = 0.001;
constexpr double least_open_share = 0.1;

class TreeWriter {
 public:
  TreeWriter(const Profile& tree, const Trace& trace) : trace_(trace), names_(short_names(trace.functions)) {
    std::vector<const ProfileRow*> rows;
    for (const ProfileRow& row : tree.rows) {
      if (!tree.has_share(row, trace)) continue;
      rows.push_back(&row);
      if (depth_of(row) <= 1) whole_ += row.inclusive.total;
    }
    std::ranges::stable_sort(rows, {},
                             [&](const ProfileRow* row) { return std::pair(-row->inclusive.total, depth_of(*row)); });
    for (const ProfileRow* const row : first_rows(rows, most_paths)) {
      if (share(row->inclusive.total, whole_) < least_path_share || depth_of(*row) > deepest) continue;
      callees_[row->is_gap() ? ContextId::idle : trace.contexts[row->context].parent].push_back(row);
    }
  }

  Html under(ContextId caller) const {
    Html html;
    const auto found = callees_.find(caller);
    for (const ProfileRow* const row : found == callees_.end() ? std::span<const ProfileRow* const>() : found->second) {
      const Function& function = row->function_in(trace_);
      const double part = share(row->inclusive.total, whole_);
      const Html line =
          bar_cell({{part, family_of(function.role.category).name}}).content +
          tag("span", "figure", percent_text(part)) + tag("span", "figure", duration_text(row->inclusive.total)) +
          function_cell(function.name, row->is_gap() ? function.name : names_[raw(row->function)]).content;
      const Html inner = row->is_gap() ? Html() : under(row->context);
      html += inner.empty() ? tag("div", "leaf", line)
                            : Html::element("details", {{"open", part >= least_open_share ? "open" : ""}},
                                            tag("summary", line) + inner);
    }
    return html;
  }

 private:
  static constexpr std::uint32_t deepest = 100;

  std::uint32_t depth_of(const ProfileRow& row) const { return trace_.contexts[row.context].depth; }

  const Trace& trace_;
  std::vector<std::string> names_;
  Int128 whole_ = 0;
  std::map<ContextId, std::vector<const ProfileRow*>> callees_;
};

}  // namespace

Html listing_html(const Listing& listing) {
  Int128 most = 0;
  for (const ListedLine& line : listing.lines) most = std::max(most, line.sampled + line.in_calls);
  Html rows;
  for (const auto& [number, text, sampled, in_calls] : listing.lines) {
    const Int128 time = sampled + in_calls;
    const Html bar = bar_cell({{share(sampled, most), "work"}, {share(in_calls, most), "cooperation"}}).content;
    std::string shown;
    for (const char c : text) shown += c == '\t' ? "    " : std::string(1, c);
    rows += tag("div", number == listing.line ? "chosen" : "",
                tag("span", "figure", time > 0 ? duration_text(time) : "") + (time > 0 ? bar : tag("span", Html())) +
                    tag("span", "figure", std::to_string(number)) + tag("code", shown));
  }
  const Html caption =
      tag("b", fmt::format("{}:{}", file_name(listing.file), listing.line)) +
      sentence_html(" Times are of all ranks and the whole run, with what a line calls. " + listing_note(listing));
  return tag("figure", tag("p", "note", caption) + tag("div", "listing", rows));
}

Html source_part(const PageExtras& extras) {
  Html html;
  for (const auto& [name, listing] : extras.heaviest)
    html += tag("h3", Html(name, Html::longest_name)) + listing_html(listing);
  return html;
}

Html tree_part(const Profile& tree, const Trace& trace) {
  const Html paths = TreeWriter(tree, trace).under(ContextId::idle);
  if (paths.empty()) return {};
  return tag("p", "note", "Time with all that is called, summed over ranks. The smallest paths are left out.") +
         tag("div", "tree", paths);
}

}  // namespace ranksight
