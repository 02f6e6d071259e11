#pragma once

#include <cstdint>
#include <string>

namespace ranksight::probe {

// Where an address of this process lies in a program or library on disk.
struct CodePlace {
  std::string path;  // empty if in none
  std::string build_id;
  std::uint64_t address = 0;

  static CodePlace of(const void* code);
};

}  // namespace ranksight::probe
