#pragma once

#include <functional>
#include "base/progress.hpp"
#include "engine/request.hpp"

namespace ranksight {

// Writes the index of the request's inputs to `path`.
void write_index_file(RunRequest request, const std::string& path, const Progress::Listener& on_progress);

// Damage in the cache shows only when a page is used. The entry is then removed, and `work` starts again, so it must
// ask all its questions before it writes anything.
void past_damaged_cache(const Workspace& workspace, const std::function<void()>& work);

}  // namespace ranksight
