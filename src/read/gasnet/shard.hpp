// What the lines of one shard hold, before they are put in the order of the file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "read/gasnet/trace_file.hpp"

namespace ranksight::gasnet {

struct Shard {
  // Lines in a row by one thread, up to one that means something for later lines.
  struct Turn {
    Thread* thread = nullptr;
    Extent extent{};
    std::size_t end = 0;  // in `transfers`
    bool ends_in_mark = false;
  };

  struct Mark {
    Line line;
    std::string_view text;
    std::uint64_t number;
  };

  struct Flawed {
    std::uint64_t count = 0;
    std::uint64_t first = 0;

    void add(std::uint64_t line) { first = count++ == 0 ? line : first; }
  };

  struct Counts {
    std::uint64_t lines = 0;
    Flawed damaged;
    Flawed salvaged;
    Flawed unknown_peers;
  };

  void clear();

  // For each other process of the file's readers: the threads, the marks and the counts. With `transfers_too`, also the
  // transfers of the threads that it has, or may get.
  void write_parts(std::span<std::string> parts, const TraceFile& file, const SiteTable& sites,
                   bool transfers_too) const;
  void adopt(std::string_view part, TraceFile& file, SiteTable& sites);

  std::vector<Turn> turns;
  std::vector<Mark> marks;
  std::vector<Transfer> transfers;
  Counts counts;
};

}  // namespace ranksight::gasnet
