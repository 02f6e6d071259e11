#pragma once

#include "analysis/traffic.hpp"
#include "render/answer.hpp"
#include "render/heat_map.hpp"

namespace ranksight {

Answer traffic_answer(const Traffic& traffic, const Top& top);

// All flows by sender and receiver, or else the `most` heaviest.
Table flow_table(const Traffic& traffic, std::size_t most);

Table collective_table(const Traffic& traffic, std::size_t most);

// Needs some traffic. Neighbouring ranks share a row where there are more than `room`.
// `silent` are further ranks to show.
HeatMap bytes_map(const Traffic& traffic, std::size_t room, std::span<const Rank> silent = {});

// Between pairs of ranks, and in collectives. Nothing if there is neither.
void print_traffic(const Traffic& traffic, std::size_t most, bool with_map, Page& page);

}  // namespace ranksight
