// The paths that a folder or a pattern stands for, in natural order.
#pragma once

#include <string>
#include <vector>

namespace ranksight {

// Every file that the pattern names for some rank, whatever gaps the ranks have. Throws Error if there is none.
std::vector<std::string> files_of_pattern(const std::string& pattern);

// Without what is hidden.
struct Listing {
  explicit Listing(const std::string& folder);

  std::vector<std::string> files;  // links last, so that a file is met first under its own name
  std::vector<std::string> folders;
  std::vector<std::string> dead_links;
};

}  // namespace ranksight
