#include "apps/compat/gasnet_trace/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "apps/compat/gasnet_trace/layout.hpp"
#include "base/error.hpp"
#include "base/file_watch.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "engine/guard.hpp"
#include "engine/one_format.hpp"
#include "read/flaws.hpp"
#include "render/output.hpp"

namespace ranksight::gasnet_trace {
namespace {

void tell(std::string_view kind, std::string_view text) {
  std::fputs(fmt::format("{}{}\n", kind, printable(text)).c_str(), stderr);
}

// The first allocation report gives the prose and wins a tie of peaks, so the order is the Perl script's:
// files from last to first, then patterns from last to first.
OneFormat find_inputs(const Options& options) {
  std::vector<std::string> names(options.inputs.rbegin(), options.inputs.rend());
  std::ranges::stable_partition(names, [](const std::string& name) { return !contains(name, "%"); });
  OneFormat files(names, gasnet::format);
  for (const Input& input : files.inputs()) {
    std::error_code ignored;
    if (std::filesystem::equivalent(input.path() == "-" ? "/dev/stdin" : input.path(), options.output, ignored)) {
      throw Error(fmt::format("{}: this is an input, and would be lost. Name another file with -o.", options.output));
    }
  }
  refuse_to_replace_trace(options.output);
  return files;
}

void list_threads(const LaneTable& lanes) {
  for (std::size_t position = 0; position < lanes.ranks().size(); ++position) {
    std::string text = fmt::format("Node {} has threads:", lanes.ranks()[position]);
    for (const LaneId id : lanes.lanes_at(position)) text += fmt::format(" {}[{}]", lanes[id].thread, lanes[id].name);
    tell(" - ", text);
  }
}

void summarise(const Options& options) {
  const OneFormat files = find_inputs(options);
  Trace trace;
  const SitesQuestion question{.internal = options.internal,
                               .by_thread = options.by_thread,
                               .by_peer = options.by_peer,
                               .barriers_by_thread = true};
  Accumulated<SiteSums> sums(trace, question);
  gasnet::Facts facts;
  files.read(trace, sums, [&](Reading& reading) {
    facts = gasnet::read_with_facts(files.inputs(), reading, gasnet::Rules::script);
  });
  for (const Warning& warning : trace.diagnostics.warnings()) {
    const bool is_moot = (warning.code == gasnet::taken_for_startup.code && options.internal) ||
                         (warning.code == flaws::unknown_peer.code && !options.by_peer);
    if (!is_moot) tell("WARNING: ", warning.text);
  }
  if (options.debug) list_threads(trace.lanes);
  Output out(options.output);
  print_reports({trace, std::move(facts), sums.merged().result()}, options,
                [&](std::string_view text) { out.write(text); });
  out.finish();
}

}  // namespace

int run(int argc, char** argv, std::string_view default_prefix) {
  const std::string_view prefix = environment("TOOL_PREFIX").empty() ? default_prefix : environment("TOOL_PREFIX");
  try {
    const Options options = parse_options(std::vector<std::string_view>(argv + 1, argv + argc));
    if (options.help || !options.manual_version.empty()) {
      write_file("", options.manual_version.empty() ? help_text(prefix)
                                                    : fmt::format("{}_trace {}\n", prefix, options.manual_version));
    } else {
      with_workers(default_workers(), [&] { summarise(options); });
    }
    return 0;
  } catch (const UsageError& error) {
    tell("ERROR: ", fmt::format("{} See {}_trace -help.", error.what(), prefix));
    return 2;
  } catch (const std::exception& error) {
    tell("ERROR: ", cause_of(error));
    return 1;
  }
}

}  // namespace ranksight::gasnet_trace
