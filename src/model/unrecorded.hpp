// What a trace lacks of its run.
#pragma once

#include <vector>

#include "model/trace.hpp"

namespace ranksight {

// Whether the records of some rank may end before the rank did: a file is cut or damaged, or reached its size cap.
bool has_lost_ends(const Trace& trace);

// As its reader found, or as the export that it is read from says.
bool has_missing_ranks(const Trace& trace);

// Rising and apart, on the rank's own clock. One that never ends lasts until `time_limit`.
std::vector<Window> pauses_of(const Trace& trace, Rank rank);

// Of the warning that the lanes are no threads, so that there is no worker to judge.
constexpr std::string_view no_workers_code = "no_workers";
bool has_no_workers(const Trace& trace);

}  // namespace ranksight
