#include "formats/formats.hpp"

#include <vector>

#include "read/gasnet/gasnet.hpp"

namespace ranksight {

std::span<const Format> all_formats() {
  static const std::vector<Format> formats = {
      gasnet::format,
  };
  return formats;
}

}  // namespace ranksight
