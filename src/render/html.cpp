#include "render/html.hpp"

#include <fmt/format.h>

#include "base/unicode.hpp"
#include "probe/page/markup.hpp"
#include "render/heat_map_script.hpp"

namespace ranksight {
namespace {

constexpr std::size_t longest_axis_label = 40;

std::string html_escaped(std::string_view text, std::size_t most) {
  constexpr std::size_t longest_character = 4;
  return markup::escaped(printable(text.substr(0, most + 2 * longest_character)), most);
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
  std::vector<markup::Attribute> escaped;
  escaped.reserve(attributes.size());
  for (const auto& [name, value] : attributes) escaped.push_back({name.text, html_escaped(value, longest_name)});
  Html html;
  html.markup_ = markup::element(tag.text, escaped, content.markup_);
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
  output.write(markup::page_start(html_escaped(title, longest_name), nonce));
  output.write(body.markup_);
  output.write("\n");
  for (const auto& bytes : body.attached_) {
    constexpr std::size_t piece = std::size_t{3} * 16'384;
    output.write(R"(<script class="attached" type="text/plain">)");
    for (std::size_t at = 0; at < bytes->size(); at += piece)
      output.write(base64(std::string_view(*bytes).substr(at, piece)));
    output.write("</script>\n");
  }
  output.write(markup::page_end(body.attached_.empty() ? "" : heat_map_script, nonce));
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
