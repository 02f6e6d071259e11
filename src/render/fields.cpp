#include "render/fields.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ranksight {

std::string number_text(double number) { return std::isfinite(number) ? fmt::format("{}", number) : ""; }

}  // namespace ranksight
