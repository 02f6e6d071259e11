// The command line of gasnet_trace, by the rules of Perl's Getopt::Long.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/events.hpp"

namespace ranksight::gasnet_trace {

enum class SortKey : std::uint8_t { total, average, min, max, calls, type, source };

struct ReportKind {
  std::string_view name;
  Operation value;
};

// In the order in which they are printed.
constexpr std::array<ReportKind, 5> report_kinds = {{{"GET", Operation::get},
                                                     {"PUT", Operation::put},
                                                     {"BARRIER", Operation::barrier},
                                                     {"TI_ARRAY_COPY", Operation::copy},
                                                     {"MEMORY", Operation::allocation}}};

struct Options {
  std::vector<std::string> inputs;
  std::string output;              // empty for standard output
  std::vector<Operation> reports;  // empty for all
  std::vector<SortKey> sort;
  std::vector<TransferType> filtered;
  bool by_peer = false;
  bool by_thread = false;
  bool internal = false;
  bool full_paths = false;
  bool debug = false;
  bool help = false;
  std::string manual_version;  // what help2man wants printed
};

// Throws UsageError.
Options parse_options(std::span<const std::string_view> arguments);

// `prefix` is "gasnet" or "upc", for example.
std::string help_text(std::string_view prefix);

}  // namespace ranksight::gasnet_trace
