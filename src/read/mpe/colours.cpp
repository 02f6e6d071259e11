#include "read/mpe/colours.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace ranksight::mpe {

std::optional<std::uint32_t> x11_colour(std::string_view name) {
  using Colour = std::pair<std::string_view, std::uint32_t>;
  static constexpr auto colours = std::to_array<Colour>({
      {"aquamarine", 0x7FFFD4},  {"azure", 0xF0FFFF},       {"beige", 0xF5F5DC},         {"bisque", 0xFFE4C4},
      {"black", 0x000000},       {"blue", 0x0000FF},        {"blueviolet", 0x8A2BE2},    {"brown", 0xA52A2A},
      {"cadetblue", 0x5F9EA0},   {"chartreuse", 0x7FFF00},  {"chocolate", 0xD2691E},     {"coral", 0xFF7F50},
      {"cyan", 0x00FFFF},        {"darkblue", 0x00008B},    {"darkgreen", 0x006400},     {"darkolivegreen", 0x556B2F},
      {"darkorange", 0xFF8C00},  {"darkorchid", 0x9932CC},  {"darkseagreen", 0x8FBC8F},  {"darkviolet", 0x9400D3},
      {"deeppink", 0xFF1493},    {"deepskyblue", 0x00BFFF}, {"dodgerblue", 0x1E90FF},    {"firebrick", 0xB22222},
      {"forestgreen", 0x228B22}, {"gold", 0xFFD700},        {"goldenrod", 0xDAA520},     {"gray", 0xBEBEBE},
      {"green", 0x00FF00},       {"grey", 0xBEBEBE},        {"hotpink", 0xFF69B4},       {"khaki", 0xF0E68C},
      {"lightblue", 0xADD8E6},   {"lightgreen", 0x90EE90},  {"lightseagreen", 0x20B2AA}, {"lightskyblue", 0x87CEFA},
      {"limegreen", 0x32CD32},   {"magenta", 0xFF00FF},     {"maroon", 0xB03060},        {"mediumpurple", 0x9370DB},
      {"navy", 0x000080},        {"navyblue", 0x000080},    {"olivedrab", 0x6B8E23},     {"orange", 0xFFA500},
      {"orangered", 0xFF4500},   {"orchid", 0xDA70D6},      {"palegreen", 0x98FB98},     {"pink", 0xFFC0CB},
      {"plum", 0xDDA0DD},        {"purple", 0xA020F0},      {"red", 0xFF0000},           {"royalblue", 0x4169E1},
      {"salmon", 0xFA8072},      {"seagreen", 0x2E8B57},    {"skyblue", 0x87CEEB},       {"slateblue", 0x6A5ACD},
      {"springgreen", 0x00FF7F}, {"steelblue", 0x4682B4},   {"tan", 0xD2B48C},           {"tomato", 0xFF6347},
      {"turquoise", 0x40E0D0},   {"violet", 0xEE82EE},      {"wheat", 0xF5DEB3},         {"white", 0xFFFFFF},
      {"yellow", 0xFFFF00},      {"yellowgreen", 0x9ACD32},
  });
  // A colon is followed by a fill pattern.
  std::string plain = lower_case(name.substr(0, name.find(':')));
  std::erase_if(plain, [](char c) { return !is_letter(c); });
  const auto* const found = std::ranges::find(colours, plain, &Colour::first);
  return found == colours.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace ranksight::mpe
