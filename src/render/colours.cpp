#include "render/colours.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ranksight {
namespace {

// From 0 to 5, which a terminal shows as 0, 95, 135, 175, 215 and 255.
unsigned cube_level(Rgb colour, unsigned shift) {
  const Rgb channel = colour >> shift & 0xFFU;
  return channel < 48 ? 0 : (std::max<Rgb>(channel, 75) - 35) / 40;
}

}  // namespace

ColourFamily family_of(Category category) {
  if (category == Category::compute) return {"work", palette::work};
  if (is_cooperation(category)) return {"cooperation", palette::cooperation};
  return {"other", palette::other};
}

std::optional<Rgb> FunctionColours::take(Category category) {
  for (const Rgb colour : family_of(category).colours) {
    if (std::ranges::find(taken_, colour) == taken_.end()) return taken_.emplace_back(colour);
  }
  return std::nullopt;
}

std::string viewer_colours_style() {
  std::string families;
  for (std::size_t number = 0; number < category_count; ++number) {
    const auto category = static_cast<Category>(number);
    families += fmt::format(" --colours-{}:", name_of(category));
    for (const Rgb colour : family_of(category).colours) families += " " + palette::css_colour(colour);
    families += ";";
  }
  return fmt::format("{}:root {{{} }}\n", palette::theme_style(), families);
}

unsigned terminal_colour(Rgb colour) {
  return 16 + 36 * cube_level(colour, 16) + 6 * cube_level(colour, 8) + cube_level(colour, 0);
}

std::string letters_on(Rgb colour) {
  const bool is_light = 3 * cube_level(colour, 16) + 6 * cube_level(colour, 8) + cube_level(colour, 0) >= 24;
  return fmt::format("\x1b[38;5;{};48;5;{}m", terminal_colour(is_light ? 0x000000 : 0xFFFFFF), terminal_colour(colour));
}

}  // namespace ranksight
