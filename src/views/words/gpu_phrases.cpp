#include "views/words/gpu_phrases.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "verdict/evidence/thresholds.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

Int128 gpu_count(const Judged& judged) {
  return judged.length == 0 ? 1 : std::max<Int128>(1, judged.all_time / judged.length);
}

}  // namespace

std::string activity_text(const NamedActivity& activity) {
  if (activity.doing == Doing::queued) return "the time from a launch to its kernel";
  std::string text = activity.function ? quoted_name(*activity.function) : "the code between recorded calls";
  if (!activity.source.empty()) text += " in " + quoted_name(activity.source);
  return activity.place.empty() ? text : fmt::format("{} ({})", text, activity.place);
}

std::string gpus_are(const Judged& judged) { return gpu_count(judged) == 1 ? "The GPU is" : "The GPUs are"; }

std::string time_on_a_gpu(Int128 time, const Judged& judged) {
  const std::string text = duration_text(time / gpu_count(judged) / std::max<std::size_t>(judged.steps, 1));
  return judged.steps > 1 ? text + " a step" : text;
}

std::string busy_sentence(const Verdict& verdict) {
  constexpr std::size_t most_named = 3;
  const double useful = verdict.ledger.share_of(Cause::useful);
  if (!verdict.judged.is_of_gpus || useful < threshold::healthy_useful) return "";
  Int128 all = 0;
  for (const KernelShare& one : verdict.gpu_tables.classes) all += one.time;
  std::vector<std::string> parts;
  for (const KernelShare& one : verdict.gpu_tables.classes) {
    if (parts.size() < most_named) parts.push_back(fmt::format("{} {:.0f}%", one.name, 100 * share(one.time, all)));
  }
  return fmt::format(
      "{} busy computing {:.0f}% of the time, so most of a gain must come from the kernels themselves. Their time goes "
      "to: {}.",
      gpus_are(verdict.judged), 100 * useful, joined(parts, ", "));
}

}  // namespace ranksight
