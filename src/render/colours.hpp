// Which of the palette's colours a function gets, and how they reach a terminal and the viewer.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/role.hpp"
#include "probe/page/palette.hpp"

namespace ranksight {

struct ColourFamily {
  std::string_view name;  // a class of the style sheet, which paints bars in one of these colours
  std::span<const Rgb> colours;
};

ColourFamily family_of(Category category);

// Gives out each family's colours in their order, and each once.
class FunctionColours {
 public:
  std::optional<Rgb> take(Category category);

 private:
  std::vector<Rgb> taken_;
};

// CSS for the viewer: the theme's variables, and --colours-CATEGORY with the family of each category.
std::string viewer_colours_style();

// The number of the nearest colour in a terminal's cube of 216.
unsigned terminal_colour(Rgb colour);

// The escape code for black or white letters on this colour, whichever is easier to read.
std::string letters_on(Rgb colour);

}  // namespace ranksight
