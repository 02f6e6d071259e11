// What each route but the frame's answers. docs/viewer.md lists their parameters and fields.
#pragma once

#include "apps/serve/query.hpp"

namespace ranksight {

// About the whole run, or a selection of it.
Response run_route(const Query& query, const ServedRun& run);
Response profile_route(const Query& query, const ServedRun& run);
Response sites_route(const Query& query, const ServedRun& run);
Response matrix_route(const Query& query, const ServedRun& run);
Response lengths_route(const Query& query, const ServedRun& run);
Response names_route(const Query& query, const ServedRun& run);
Response verdict_route(const Judgement& judgement);

// About places on the timeline.
Response lanes_route(const Query& query, const ServedRun& run);
Response nesting_route(const Query& query, const ServedRun& run);
Response call_route(const Query& query, const ServedRun& run);
Response next_route(const Query& query, const ServedRun& run);

// Without messages and the critical path until there is a judgement.
Response overlay_route(const Query& query, const ServedRun& run, const Judgement* judgement);

}  // namespace ranksight
