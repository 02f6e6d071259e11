#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>

namespace ranksight::probe {

// Stands in for the build id of a file that was linked without one, as gcc does unless its packager says otherwise.
inline std::string stamp_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return std::to_string(status.st_size) + '@' + std::to_string(status.st_mtim.tv_sec) + '.' +
         std::to_string(status.st_mtim.tv_nsec);
}

// Where a recording's folder has the names of that build.
inline std::string kept_names_path(const std::string& folder, std::string_view build_id) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string path = folder + "/.names-";
  for (const char byte : build_id) {
    const auto value = static_cast<unsigned char>(byte);
    path += {digits[value / 16U], digits[value % 16U]};
  }
  return path;
}

// Of a segment of notes; empty if it has none.
std::string build_id_among(std::string_view notes);

// Empty if there is no such file.
std::string real_path(const char* path);

// Where an address of this process lies in a program or library on disk.
struct CodePlace {
  std::string path;  // empty if in none
  std::string build_id;
  std::uint64_t address = 0;

  static CodePlace of(const void* code);
};

}  // namespace ranksight::probe
