// A run in other tools' formats. Each function throws Error if its output cannot be written.
#pragma once

#include "analysis/profile.hpp"
#include "export/calls.hpp"
#include "graph/graph.hpp"
#include "render/output.hpp"

namespace ranksight {

void export_chrome(const Cut& cut, const Graph& graph, Output& output);
void export_sqlite(const Cut& cut, const std::string& path);

// `path` is a folder or NAME.otf2. An archive that is there already is refused, which the check does before any work.
void check_otf2_output(const std::string& path);
void export_otf2(const Cut& cut, const std::string& path);

// Of a profile by call path.
void export_folded(const Profile& profile, const Trace& trace, Output& output);

}  // namespace ranksight
