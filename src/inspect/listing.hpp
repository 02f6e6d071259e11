// The lines of a function, or those around a call, with the time of all ranks on each.
#pragma once

#include "analysis/call_sites.hpp"
#include "inspect/source_files.hpp"

namespace ranksight {

struct ListedLine {
  std::uint64_t number = 0;
  std::string text{};
  Int128 sampled = 0;   // an estimate, with what the line calls
  Int128 in_calls = 0;  // that communicate or do I/O; exact
};

struct Listing {
  std::string file{};      // empty if no line is known
  std::uint64_t line = 0;  // that is asked for, or has the most time
  Withheld withheld = Withheld::no;
  bool is_unchecked = false;
  std::vector<ListedLine> lines{};  // rising; of a withheld file only those with time
};

// `place` is as in "solver.c:88", with or without folders, and counts before `function`. Either may be empty.
Listing listing_of(std::string_view function, std::string_view place, const Trace& trace, const CallSites& calls,
                   const SourceAccess& access, std::uint64_t most_lines);

}  // namespace ranksight
