#pragma once

#include <string_view>

namespace ranksight::probe {

// Without the blanks that Fortran pads it with.
inline std::string_view fortran_text(const char* text, std::size_t size) {
  while (size > 0 && text[size - 1] == ' ') --size;
  return {text, size};
}

}  // namespace ranksight::probe
