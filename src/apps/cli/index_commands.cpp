// The commands that make and remove indexes.
#include <fmt/format.h>

#include "apps/cli/session.hpp"
#include "apps/cli/show.hpp"
#include "base/pending_file.hpp"
#include "engine/indexing.hpp"
#include "views/cache.hpp"
#include "views/info.hpp"

namespace ranksight {
namespace {

ExitStatus run_index(const Options& options) {
  refuse_filters(options, "index");
  Options of_index = options;
  of_index.output.clear();
  if (!options.output.empty()) {
    if (options.output == "-" || names_a_stream(options.output))
      throw UsageError("an index cannot go to standard output, a pipe or a device. Name a file, as in -o run.rsight.");
    ProgressBar bar(options.quiet);
    write_index_file(static_cast<const RunRequest&>(options), options.output, bar.listener());
    of_index.inputs = {options.output};
  } else if (options.inputs.front() == "-") {
    throw UsageError("the index of standard input needs a file. Name one, as in -o run.rsight.");
  }
  Session session(of_index, Access::whole);
  const std::string summary = run_summary(session->census(), session->outline());
  return session.show(index_answer(session->index_file().label(), session->index_file().size(), summary));
}

ExitStatus run_cache(const Options& options) {
  const std::string& action = options.inputs.front();
  if (options.inputs.size() > 1 || (action != "list" && action != "clear"))
    throw UsageError("say `cache list` or `cache clear`.");
  refuse_to_replace_trace(options.output);
  const Cache cache(options.workspace);
  const std::string folder = options.workspace.cache_path();
  const std::vector<CacheEntry> entries = cache.entries();
  if (action == "clear") cache.clear();
  return show_answer(cache_answer(folder, entries, action == "clear", options.top), {}, options);
}

}  // namespace

Command index_command() {
  return {"index", "Save a run as one file that opens quickly", "run/traces.otf2 -o run.rsight", {}, run_index};
}

Command cache_command() {
  return {"cache",        "List or remove the files that ranksight has cached", "list", {}, run_cache, "ACTION",
          "list or clear"};
}

}  // namespace ranksight
