#include "views/words/phrases.hpp"
#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include "base/units.hpp"
#include "model/selection.hpp"

namespace ranksight {

namespace {

std::string prediction_for_gpus(std::string_view condition, Time saving, const Judged& judged) {
  const auto steps = static_cast<Time>(std::max<std::size_t>(judged.steps, 1));
  const std::string now = duration_text(judged.length / steps);
  const std::string cured = duration_text(std::max<Time>(judged.length - saving, 0) / steps);
  if (cured == now) return "Fixing this alone would hardly shorten the run.";
  return fmt::format("{}, {} would take about {} instead of {}.", condition,
                     judged.steps > 0 ? "a step" : "the judged part", cured, now);
}

}  // namespace

std::string quoted_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  if (name.size() <= longest) return fmt::format("`{}`", name);
  // What follows " [" is where the function lies.
  std::size_t end = std::min({name.find(" ["), name.find_first_of(" (<,", longest / 2), 2 * longest, name.size()});
  while (end > 0 && end < name.size() && (static_cast<unsigned char>(name[end]) & 0xC0U) == 0x80U) --end;
  return fmt::format("`{}{}`", name.substr(0, end), end < name.size() ? "..." : "");
}

std::string some_ranks(std::span<const Rank> ranks) {
  constexpr std::size_t longest_list = 120;
  std::string list = rank_list_text(ranks);
  if (list.size() > longest_list)
    list = fmt::format("{},... ({} in all)", list.substr(0, list.rfind(',', longest_list)), count_text(ranks.size()));
  return (ranks.size() == 1 ? "rank " : "ranks ") + list;
}

std::string ranks_text(const std::vector<Rank>& ranks) {
  constexpr std::size_t longest_list = 40;
  if (ranks.size() == 2) return fmt::format("ranks {} and {}", ranks[0], ranks[1]);
  return rank_list_text(ranks).size() > longest_list ? counted(ranks.size(), "rank") : some_ranks(ranks);
}

std::string call_text(const CallPlace& call) {
  return quoted_name(call.function) + (call.place.empty() ? "" : " at " + call.place);
}

std::string loss_text(const std::optional<Int128>& lost, const Judged& judged) {
  return fmt::format("{} ({:.0f}% of all time)", duration_text(lost.value_or(0)),
                     100 * share(lost.value_or(0), judged.all_time));
}

std::string prediction(std::string_view condition, const std::optional<Time>& saving, const Judged& judged) {
  if (judged.is_of_gpus) return prediction_for_gpus(condition, saving.value_or(0), judged);
  const Time shorter = std::max<Time>(judged.recorded - saving.value_or(0), 0);
  if (duration_text(shorter) == duration_text(judged.recorded))
    return "Fixing this alone would hardly shorten the run.";
  const std::string_view whole = judged.has_holes() ? "the recorded part" : "the run";
  return fmt::format("{}, {} would take about {} instead of {}.", condition, judged.is_cut ? "this part" : whole,
                     duration_text(shorter), duration_text(judged.recorded));
}

std::string sampled_line(std::string_view function, Rank rank, const SampledExcess& excess) {
  return fmt::format("{} on {}: {}, against a median of {} on the {}; estimated from about {}", quoted_name(function),
                     rank == no_rank ? "the busiest rank" : fmt::format("rank {}", rank),
                     duration_text(static_cast<Int128>(excess.own)), duration_text(static_cast<Int128>(excess.usual)),
                     rank == no_rank ? "less busy ones" : "others", counted(excess.samples(), "sample"));
}

std::string calls_line(const CallCost& cost) {
  if (cost.calls == 0) return fmt::format("{} in that call, over all ranks", duration_text(cost.moving));
  return fmt::format("{} over all ranks, of {} each", counted(cost.calls, "call"),
                     duration_text(rounded_mean(cost.moving, cost.calls)));
}

std::string rate_text(double bytes, Int128 time) {
  constexpr double mebibyte = 1024.0 * 1024.0;
  return bandwidth_text(bytes / mebibyte / (static_cast<double>(std::max<Int128>(time, 1)) / 1e9));
}

std::string bandwidth_text(double mebibytes_per_second) {
  if (std::isnan(mebibytes_per_second)) return "an unknown speed";
  if (mebibytes_per_second >= 100) return count_text(std::llround(mebibytes_per_second)) + " MiB/s";
  return fmt::format("{:.3g} MiB/s", mebibytes_per_second);
}

}  // namespace ranksight
