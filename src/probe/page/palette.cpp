#include "probe/page/palette.hpp"

namespace ranksight::palette {
namespace {

std::string theme_rule(const std::string& selector, const std::string& scheme, Rgb Themed::* which) {
  std::string rule = selector + " { color-scheme: " + scheme + ";";
  for (const auto& [name, colour] : variables)
    rule.append(" --").append(name).append(": ").append(css_colour(colour.*which)).append(";");
  return rule + " }\n";
}

}  // namespace

std::string css_colour(Rgb colour) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "#";
  for (const unsigned shift : {20U, 16U, 12U, 8U, 4U, 0U}) text += digits[colour >> shift & 0xFU];
  return text;
}

std::string theme_style() {
  return theme_rule(":root", "light", &Themed::light) + theme_rule(":root[data-theme=dark]", "dark", &Themed::dark) +
         "@media screen and (prefers-color-scheme: dark) {\n" +
         theme_rule(":root:not([data-theme])", "dark", &Themed::dark) + "}\n";
}

}  // namespace ranksight::palette
