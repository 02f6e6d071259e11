// What each route but the frame's answers. docs/viewer.md lists their parameters and fields.
#pragma once

#include "apps/serve/query.hpp"

namespace ranksight {

// About the whole run. All but the first need a judgement.
Response run_route(const Query& query);
Response verdict_route(const Query& query);
Response ranks_route(const Query& query);

// About a selection of it.
Response profile_route(const Query& query);
Response sites_route(const Query& query);
Response matrix_route(const Query& query);
Response source_route(const Query& query);

// About the calls of some functions, or some transfers.
Response names_route(const Query& query);
Response lengths_route(const Query& query);
Response next_route(const Query& query);
Response hits_route(const Query& query);
Response transfer_route(const Query& query);

// About places on the timeline. Messages and waits are there only with a judgement.
Response lanes_route(const Query& query);
Response nesting_route(const Query& query);
Response call_route(const Query& query);
Response overlay_route(const Query& query);

}  // namespace ranksight
