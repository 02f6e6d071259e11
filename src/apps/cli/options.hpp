#pragma once

#include <string>
#include <vector>

#include "apps/cli/flags.hpp"
#include "base/parallel.hpp"
#include "engine/request.hpp"
#include "render/answer.hpp"

namespace ranksight {

// What every command takes.
struct Options : RunRequest {
  OutputFormat format = OutputFormat::text;
  std::string output;
  Top top;
  std::size_t jobs = default_workers();
  bool strict = false;
  bool quiet = false;
  bool follows = false;  // this process only helps another, which gives the answer

  std::vector<Flag> flags();
};

// For a command that is about the whole run. Throws UsageError.
void refuse_filters(const Options& options, std::string_view command);

}  // namespace ranksight
