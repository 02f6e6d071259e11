// Parts of sentences.
#pragma once

#include <span>
#include <string>
#include "causes/figures.hpp"
#include "model/ids.hpp"
#include "verdict/evidence/call_cost.hpp"
#include "verdict/evidence/judged.hpp"
#include "verdict/evidence/sampled_work.hpp"

namespace ranksight {

// Between backticks, and shortened if it is long.
std::string quoted_name(std::string_view name);

// "rank 3" or "ranks 0-2,7", shortened if there are many. They rise.
std::string some_ranks(std::span<const Rank> ranks);

// "ranks 1 and 6", or only their number if they are many.
std::string ranks_text(const std::vector<Rank>& ranks);

// "`MPI_Send` at solver.c:88"
std::string call_text(const CallPlace& call);

// "12.0 s (25% of all time)"
std::string loss_text(const std::optional<Int128>& lost, const Judged& judged);

// "CONDITION, the run would take about 9 s instead of 12 s."
std::string prediction(std::string_view condition, const std::optional<Time>& saving, const Judged& judged);

// A line of evidence. The rank may be `no_rank`, for the busiest.
std::string sampled_line(std::string_view function, Rank rank, const SampledExcess& excess);

// A line of evidence.
std::string calls_line(const CallCost& cost);

// Of so many bytes in so many nanoseconds.
std::string rate_text(double bytes, Int128 time);

// "5,120 MiB/s", or "0.512 MiB/s".
std::string bandwidth_text(double mebibytes_per_second);

}  // namespace ranksight
