#include "formats/formats.hpp"

#include <vector>

namespace ranksight {

std::span<const Format> all_formats() {
  static const std::vector<Format> formats = {};
  return formats;
}

}  // namespace ranksight
