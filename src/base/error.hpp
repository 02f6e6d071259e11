#pragma once

#include <stdexcept>

namespace ranksight {

// The input cannot be used, or the output cannot be written. The text names the file, the cause and a next step.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ranksight
