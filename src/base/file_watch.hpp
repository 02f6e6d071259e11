// Notices that a file is cut or rewritten while an answer is being made from it.
#pragma once

#include <exception>
#include <span>
#include <string>
#include <vector>

#include "base/input.hpp"

namespace ranksight {

// Watches the size and the modification time of files for as long as it lives. A change is remembered after that.
// If the process faults after a change, it says why and leaves by `std::quick_exit(1)`.
class FileWatch {
 public:
  // Of the open file, which another that takes its name does not change. `mapping` is its bytes in memory.
  FileWatch(const File& file, std::string_view mapping);

  // Of whichever files have these names. Pipes and "-" are passed over.
  explicit FileWatch(std::span<const std::string> paths);

  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();
};

std::vector<std::string> paths_of(std::span<const Input> inputs);

// Throws Error if a watched file has changed. Call it after a result is made and before it is handed out.
void refuse_changed_files();

// What to tell the user of a failure. A changed file is its real cause, whatever was thrown.
std::string cause_of(const std::exception& failure);

}  // namespace ranksight
