#include "render/html.hpp"

#include <fmt/format.h>

#include "base/unicode.hpp"
#include "render/html_assets.hpp"

namespace ranksight {
namespace {

constexpr std::size_t longest_axis_label = 40;

std::string html_escaped(std::string_view text, std::size_t most) {
  constexpr std::size_t longest_character = 4;
  std::string escaped;
  for (const char c : printable(text.substr(0, most + 2 * longest_character))) {
    const bool starts_character = (static_cast<unsigned char>(c) & 0xC0U) != 0x80U;
    if (starts_character && escaped.size() >= most) return escaped + "…";
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  const auto byte = [&](std::size_t at) { return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U; };
  char* out = text.data();
  for (std::size_t at = 0; at < bytes.size(); at += 3, out += 4) {
    const unsigned bits = byte(at) << 16U | byte(at + 1) << 8U | byte(at + 2);
    out[0] = digits[bits >> 18U];
    out[1] = digits[bits >> 12U & 63U];
    if (at + 1 < bytes.size()) out[2] = digits[bits >> 6U & 63U];
    if (at + 2 < bytes.size()) out[3] = digits[bits & 63U];
  }
  return text;
}

}  // namespace

Html::Html(std::string_view text, std::size_t most) : markup_(html_escaped(text, most)) {}

Html Html::element(MarkupName tag, const std::vector<Attribute>& attributes, const Html& content) {
  Html html;
  html.markup_ = fmt::format("<{}", tag.text);
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) html.markup_ += fmt::format(" {}=\"{}\"", name.text, html_escaped(value, longest_name));
  }
  const bool ends_line = tag.text == "tr" || tag.text == "li" || tag.text == "section";
  html.markup_ += fmt::format(">{}</{}>{}", content.markup_, tag.text, ends_line ? "\n" : "");
  html.attached_ = content.attached_;
  return html;
}

Html Html::png(std::string_view bytes, std::string_view description) {
  Html html;
  html.markup_ = fmt::format(R"(<img alt="{}" src="data:image/png;base64,{}">)",
                             html_escaped(description, longest_name), base64(bytes));
  return html;
}

Html Html::data(std::string bytes) {
  Html html;
  html.markup_ = "<data hidden></data>";
  html.attached_ = {std::make_shared<std::string>(std::move(bytes))};
  return html;
}

void Html::write_document(std::string_view title, const Html& body, Output& output, std::string_view nonce) {
  const std::string permit = nonce.empty() ? "" : fmt::format(R"( nonce="{}")", nonce);
  output.write(
      fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; )"
                  R"(style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style{}>{}</style>
</head>
<body>
{}
)",
                  html_escaped(title, longest_name), permit, html_style, body.markup_));
  for (const auto& bytes : body.attached_) {
    constexpr std::size_t piece = std::size_t{3} * 16'384;
    output.write(R"(<script class="attached" type="text/plain">)");
    for (std::size_t at = 0; at < bytes->size(); at += piece)
      output.write(base64(std::string_view(*bytes).substr(at, piece)));
    output.write("</script>\n");
  }
  output.write(fmt::format("<script{}>{}{}</script>\n</body>\n</html>\n", permit, html_script,
                           body.attached_.empty() ? "" : heat_map_script));
}

std::string svg_percent(double fraction) { return fmt::format("{:.2f}%", 100 * fraction); }

Html left_axis(const std::vector<AxisLabel>& labels) {
  Html texts;
  for (const auto& [at, text] : labels)
    texts += Html::element("text", {{"x", "100%"}, {"dx", "-6"}, {"y", svg_percent(at)}}, {text, longest_axis_label});
  return tag("div", "left-axis", tag("svg", texts));
}

Html bottom_axis(const std::vector<AxisLabel>& labels) {
  Html ticks;
  for (const auto& [at, text] : labels) {
    const std::string x = svg_percent(at);
    ticks += tag("g", Html::element("line", {{"x1", x}, {"x2", x}, {"y2", "5"}}, {}) +
                          Html::element("text", {{"x", x}, {"y", "18"}}, {text, longest_axis_label}));
  }
  return tag("svg", labels.size() > 5 ? "bottom-axis crowded" : "bottom-axis", ticks);
}

}  // namespace ranksight
