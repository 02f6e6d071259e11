#include "apps/compat/crunch_mpigraph/options.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/units.hpp"

namespace ranksight::crunch_mpigraph {

constexpr std::string_view help_text = R"(Usage: crunch_mpiGraph [-max V] [-dist] [-z|-nz] [-mpirank] [-html] FILE...

Turns mpiGraph's output into FILE_html/, with a page, bitmaps and histograms. Several files are averaged.

  -max V     The bandwidth in MiB/s that is white, for one scale across runs (default: the greatest)
  -dist      Lay each row out by the distance between the two ranks
  -z, -nz    With (default) or without zoom and values on the page, which make it large
  -mpirank   A row for each rank, not for each host
  -html      The only kind of report, and the default

Example: crunch_mpiGraph mpiGraph.out
)";

Options parse_options(std::span<char* const> arguments) {
  Options options;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string_view word = arguments[at];
    // As in the old script, a flag is known by its start.
    if (!word.starts_with('-')) {
      options.inputs.emplace_back(word);
    } else if (word.starts_with("-max")) {
      options.max = ++at < arguments.size() ? parse_bandwidth(arguments[at]) : std::nullopt;
      if (!options.max) throw UsageError("-max needs a bandwidth above 0, in MiB/s.");
    } else if (word.starts_with("-dist")) {
      options.by_distance = true;
    } else if (word.starts_with("-z") || word.starts_with("-nz")) {
      options.zoom = word.starts_with("-z");
    } else if (word.starts_with("-mpirank")) {
      options.by_rank = true;
    } else if (word == "-h" || word == "-help" || word == "--help") {
      options.help = true;
    } else if (!word.starts_with("-html")) {
      throw UsageError(fmt::format("{} is not an option.", word));
    }
  }
  if (options.inputs.empty() && !options.help) throw UsageError("name a file of mpiGraph's output.");
  return options;
}

}  // namespace ranksight::crunch_mpigraph
