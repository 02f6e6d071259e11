#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ranksight::crunch_mpigraph {

struct Options {
  std::vector<std::string> inputs;
  std::optional<double> max;  // the MiB/s that is white
  bool by_distance = false;
  bool zoom = true;
  bool by_rank = false;
  bool help = false;
};

// Throws UsageError.
Options parse_options(std::span<char* const> arguments);

extern const std::string_view help_text;

}  // namespace ranksight::crunch_mpigraph
