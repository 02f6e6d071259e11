#include "views/page_parts.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "views/words/causes.hpp"
#include "views/words/filter.hpp"

namespace ranksight {

Html sentence_html(const std::string& sentence) {
  const std::vector<std::string_view> pieces = split(sentence, '`');
  if (pieces.size() % 2 == 0 || pieces.size() > 9) return sentence;
  Html html;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const Html piece(pieces[at], at % 2 == 0 ? longest_list : Html::longest_name);
    html += at % 2 == 0 ? piece : tag("code", piece);
  }
  return html;
}

Html left_out_note(std::size_t shown, std::size_t total, std::string_view noun) {
  if (total <= shown) return {};
  return tag("p", "note", fmt::format("The first {} of {}; the text and JSON have all.", shown, counted(total, noun)));
}

Html warnings_html(std::span<const Warning> warnings) {
  Html html;
  for (const Warning& warning : first_rows(warnings))
    html += tag("p", "note warning", tag("b", "Warning: ") + warning.text);
  return html + left_out_note(most_page_rows, warnings.size(), "warning");
}

Html section_html(const std::string& title, const Html& content) {
  return content.empty() ? Html() : tag("section", tag("h2", title) + content);
}

HtmlCell function_cell(const std::string& name, const std::string& short_name) {
  return name == short_name ? name_cell(name) : HtmlCell{Html::element("abbr", {{"title", name}}, short_name)};
}

Html filter_html(const Filter& filter) {
  return filter.is_filtered() ? tag("p", "filter", filter_sentence(filter)) : Html();
}

Html ledgers_html(std::span<const LabelledLedger> ledgers) {
  constexpr double least_width = 0.005;
  const auto widest = [&](Cause cause) {
    double width = 0;
    for (const LabelledLedger& one : ledgers) width = std::max(width, one.widths.at(raw(cause)));
    return width;
  };
  std::vector<Cause> causes;
  std::ranges::copy_if(all_causes, std::back_inserter(causes),
                       [&](Cause cause) { return cause == Cause::useful || widest(cause) >= least_width; });
  std::ranges::stable_sort(causes.begin() + 1, causes.end(), std::greater(), widest);
  Html rows;
  for (const LabelledLedger& one : ledgers) {
    std::vector<BarPart> parts;
    parts.reserve(causes.size());
    for (const Cause cause : causes) parts.push_back({one.widths.at(raw(cause)), name_of(cause)});
    rows += tag("span", one.label) + bar_cell(parts).content + tag("span", "note", one.total);
  }
  Html legend;
  for (const Cause cause : causes)
    legend += swatch({"class", std::string(name_of(cause))}, std::string(label_of(cause)));
  return tag("div", "ledger", tag("div", "bars", rows) + tag("ul", "legend", legend));
}

}  // namespace ranksight
