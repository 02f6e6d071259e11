// Files that users take for traces, and that no reader can use.
#pragma once

#include <optional>
#include <string>

#include "base/input.hpp"

namespace ranksight {

struct Unreadable {
  std::string what;             // follows "it is"
  std::string next_step;        // whole sentences
  bool is_convertible = false;  // the next step gives a trace with the same stem
};

bool is_sqlite(const Input& input);

// For a file that no format has recognised, with its head at hand. The texts quote nothing of its content.
std::optional<Unreadable> identify_unreadable(const Input& input);

}  // namespace ranksight
