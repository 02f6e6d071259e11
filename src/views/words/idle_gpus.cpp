#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "views/words/findings.hpp"
#include "views/words/gpu_phrases.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

// `why` ends the headline.
void word_idleness(const GpuIdleness& facts, const std::string& why, std::string_view condition, const Judged& judged,
                   Wording& wording) {
  wording.sentences = {
      fmt::format("{} idle {:.0f}% of the time{}.", gpus_are(judged), 100 * share(facts.idle, judged.all_time), why)};
  if (!wording.focus.ranks.empty()) {
    wording.sentences.push_back(
        fmt::format("Most of it is on {}, and the others wait.", ranks_text(wording.focus.ranks)));
  }
  wording.sentences.push_back(prediction(condition, wording.saving, judged));
  for (const NamedActivity& one : facts.activities) {
    if (constexpr double least_share = 0.03; share(one.time, facts.idle) >= least_share)
      wording.evidence.push_back(fmt::format("{}: {}", activity_text(one), time_on_a_gpu(one.time, judged)));
  }
  wording.command = "frame";
}

struct LaunchWords {
  std::string why;
  std::string advice;
};

LaunchWords words_for_launches(const LaunchBound& facts) {
  using enum LaunchBound::Reason;
  const std::string greatest = activity_text(facts.activities.front());
  const std::string fewer =
      "Launch fewer, larger kernels: a larger batch, CUDA graphs (in PyTorch, `torch.compile` with "
      "`mode=\"reduce-overhead\"`), or fused operators and optimizers.";
  const std::string elsewhere = "Do that work less often, on the GPU, or on another thread while the GPU computes.";
  switch (facts.reason) {
    case one_function:
      return {", while the host is in " + greatest, elsewhere};
    case long_work:
      return {", during long stretches of the host's own work, above all in " + greatest, elsewhere};
    case synchronisation:
      return {fmt::format(": the host waits for results in {}, and the queue of kernels runs dry",
                          activity_text(facts.stall.value_or(facts.activities.front()))),
              "Keep values on the GPU, and fetch them once in many steps. In PyTorch, `.item()`, `.cpu()`, `print` and "
              "an `if` on a tensor all wait; `torch.cuda.set_sync_debug_mode(1)` shows each."};
    case pageable_copies:
      return {
          ", during copies from or to pageable memory in " + greatest,
          "Copy from pinned memory, on a stream of its own. In PyTorch, give the loader `pin_memory=True`, and copy "
          "with `non_blocking=True`."};
    case turnaround:
      return {", in the gaps between many short kernels", fewer};
    case held:
      return {", although the next kernel is launched",
              "Check with `nvidia-smi` or `rocm-smi` whether another process shares the GPU. Otherwise the trace lacks "
              "some kernels, or what their stream waits for."};
    case many_launches:
      break;
  }
  return {": the host cannot launch kernels as fast as they run", fewer};
}

}  // namespace

void put_in_words(const InputBound& facts, const Judged& judged, Wording& wording) {
  const NamedActivity& loader = facts.activities.front();
  word_idleness(facts, ", waiting for input in " + activity_text({loader.doing, loader.function}),
                "With the input ready in time", judged, wording);
  wording.advice =
      contains(loader.function.value_or(""), "SingleProcess")
          ? "The training process loads its data itself. Give the `DataLoader` `num_workers`, about one for "
            "each free core, and `pin_memory=True`."
          : "Load in more processes, with a core for each, and further ahead (`num_workers`, `prefetch_factor`, "
            "`persistent_workers`). Keep the data on a local disk, and decode it beforehand or on the GPU.";
}

void put_in_words(const GpusAwaitFiles& facts, const Judged& judged, Wording& wording) {
  word_idleness(facts, ", while the host reads or writes files in " + activity_text(facts.activities.front()),
                "With that hidden", judged, wording);
  wording.advice = "Save less often, or copy the state to the host and write it from another thread.";
}

void put_in_words(const ExposedCopies& facts, const Judged& judged, Wording& wording) {
  word_idleness(facts, ", apart from copying data in " + activity_text(facts.activities.front()),
                "Without these copies", judged, wording);
  wording.advice = "Keep the data on the GPU, or copy the next part on a stream of its own while this one computes.";
}

void put_in_words(const LaunchBound& facts, const Judged& judged, Wording& wording) {
  LaunchWords words = words_for_launches(facts);
  const bool is_held = facts.reason == LaunchBound::Reason::held;
  word_idleness(facts, words.why, is_held ? "If that idleness is real, then without it" : "Kept fed", judged, wording);
  wording.advice = std::move(words.advice);
  wording.weak = is_held;
  if (facts.launches > 1) {
    wording.evidence.push_back(fmt::format(
        "{} kernels and copies in all; each runs for {} and leaves a gap of {}, on average", count_text(facts.launches),
        duration_text(facts.busy / facts.launches), duration_text(facts.idle / facts.launches)));
  }
  if (facts.stall) {
    wording.evidence.push_back(fmt::format("the host waits for the GPU {} in {}. {}", counted(facts.stalls, "time"),
                                           activity_text(*facts.stall),
                                           prediction("If it never waited", facts.saving_without_stalls, judged)));
    wording.evidence.back().pop_back();
  }
  if (facts.has_python_frames)
    wording.evidence.emplace_back("tracing Python's calls slows the host down, so the gaps are smaller without that");
}

}  // namespace ranksight
