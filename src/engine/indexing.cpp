#include "engine/indexing.hpp"
#include <fmt/format.h>
#include <cstdio>
#include "base/file_watch.hpp"
#include "engine/outputs.hpp"
#include "team/team.hpp"

namespace ranksight {

void write_index_file(RunRequest request, const std::string& path, const Progress::Listener& on_progress) {
  request.outputs = {{path, OutputKind::index}};
  Source source(request);
  // As in `-o *.rsight`: a copy of one index does not renew another.
  if (source.is_index()) request.outputs.front().kind = OutputKind::other;
  check_outputs(request, source);
  const FileWatch watch(source.paths_to_watch());
  Progress progress(on_progress);
  source.make_index(path, progress);
}

void past_damaged_cache(const Workspace& workspace, const std::function<void()>& work) {
  constexpr int most_entries_used = 3;  // an index, and zoom levels for its cells and for its marks
  const bool is_team = !team_of(workspace).is_alone();
  for (int removed = 0;; ++removed) {
    try {
      work();
      return;
    } catch (const BadIndex& bad) {
      refuse_changed_files();
      if (bad.cache_entry().empty() || removed == most_entries_used) throw;
      std::remove(bad.cache_entry().c_str());
      if (is_team)
        throw Error(fmt::format("{} was damaged, and is removed. Run the command again.", bad.cache_entry()));
    }
  }
}

}  // namespace ranksight
