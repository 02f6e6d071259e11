// A program's symbols and debug information, copied into a recording's folder so that the recording has its names and
// lines after the program is rebuilt. None of the program's code or macros is kept.
#pragma once

#include <cstdint>
#include <string>

namespace ranksight::probe {

// A signal handler may use it. What fails leaves no file, and the job does not hear of it.
class NameKeeper {
 public:
  enum class IfTooLarge : std::uint8_t { symbols_alone, nothing };

  // All its copies together take at most `room` bytes.
  NameKeeper(std::string folder, std::uint64_t room, IfTooLarge if_too_large);

  // Does nothing unless the user has built the file, and nothing again if any process has kept it.
  void keep(const std::string& module);
  void keep_program();

 private:
  std::string folder_;
  std::uint64_t room_;
  IfTooLarge if_too_large_;
};

}  // namespace ranksight::probe
