#include "probe/page/markup.hpp"

#include "probe/page/assets.hpp"
#include "probe/page/palette.hpp"

namespace ranksight::markup {
namespace {

std::string table_row(const std::vector<Column>& columns, const Row& row) {
  std::string cells;
  for (std::size_t at = 0; at < row.size(); ++at)
    cells += element("td", {{"class", columns[at].classes}, {"data-key", row[at].key}}, row[at].content);
  return element("tr", {}, cells);
}

}  // namespace

std::string escaped(std::string_view text, std::size_t most) {
  std::string markup;
  for (const char c : text) {
    const bool starts_character = (static_cast<unsigned char>(c) & 0xC0U) != 0x80U;
    if (starts_character && markup.size() >= most) return markup + "…";
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      markup += "&#" + std::to_string(c) + ";";
    } else {
      markup += c;
    }
  }
  return markup;
}

std::string start_tag(std::string_view tag, const std::vector<Attribute>& attributes) {
  std::string markup = "<";
  markup += tag;
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) markup.append(" ").append(name).append("=\"").append(value).append("\"");
  }
  return markup + ">";
}

std::string element(std::string_view tag, const std::vector<Attribute>& attributes, std::string_view content) {
  const bool ends_line = tag == "tr" || tag == "li" || tag == "section";
  std::string markup = start_tag(tag, attributes);
  markup.append(content).append("</").append(tag).append(ends_line ? ">\n" : ">");
  return markup;
}

std::string page_start(std::string_view title, std::string_view nonce) {
  return R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; )"
         R"(style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)" + element("title", {}, title) +
         "\n" + element("style", {{"nonce", std::string(nonce)}}, palette::theme_style().append(page_style)) +
         "\n</head>\n<body>\n";
}

std::string page_end(std::string_view more_script, std::string_view nonce) {
  return element("script", {{"nonce", std::string(nonce)}}, std::string(page_script).append(more_script)) +
         "\n</body>\n</html>\n";
}

std::string table(const std::vector<Column>& columns, const std::vector<Row>& rows, const Row& total) {
  std::string head;
  for (const auto& [heading, classes] : columns) head += element("th", {{"class", classes}}, heading);
  std::string body;
  for (const Row& row : rows) body += table_row(columns, row);
  std::string parts = element("thead", {}, element("tr", {}, head)) + element("tbody", {}, body);
  if (!total.empty()) parts += element("tfoot", {}, table_row(columns, total));
  return element("div", {{"class", "table"}}, element("table", {}, parts));
}

}  // namespace ranksight::markup
