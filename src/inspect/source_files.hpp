// Which source files may be shown. What a trace names is only a stranger's word, unless the user has made the trace.
#pragma once

#include <string>
#include <vector>

#include "model/trace.hpp"

namespace ranksight {

struct SourceAccess {
  bool is_made_here = false;
  std::string folder{};  // in which the user allows any of its files to be looked for
};

enum class Withheld : std::uint8_t { no, not_a_recording, made_elsewhere, no_source, missing, changed };

struct SourceText {
  Withheld withheld = Withheld::no;
  std::vector<std::string> lines{};
  bool is_unchecked = false;  // it is newer than the program, but lies in the user's folder
};

// `path` is only compared with those of the recording's debug information.
SourceText source_text(std::string_view path, const Trace& trace, const SourceAccess& access);

}  // namespace ranksight
