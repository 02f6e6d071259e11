#include <fmt/format.h>

#include "base/units.hpp"
#include "views/words/findings.hpp"
#include "views/words/gpu_phrases.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

struct ReasonWords {
  std::string sentence;
  std::string advice;
};

ReasonWords words_for_reason(const SlowGpu& facts) {
  using enum SlowGpu::Reason;
  const std::string check_device =
      "Look at that GPU's clocks, temperature and other processes (`nvidia-smi -q -d PERFORMANCE`), and see whether "
      "the delay moves with it when the ranks swap GPUs.";
  const std::string share_data =
      "Give all ranks equal work: balance the batches by their tokens or sizes, and the experts or pipeline stages by "
      "their cost.";
  switch (facts.reason) {
    case same_kernels:
      return {"It runs the same kernels as the others, but they take longer. That points at the device.", check_device};
    case unknown_sizes:
      return {
          "It runs as many kernels as the others, but they take longer. That points at the device, unless its inputs "
          "are larger, which this trace does not tell.",
          check_device};
    case more_kernels:
      return {facts.more_work > 1.01
                  ? fmt::format("It runs {:.2f}x as many kernels. That points at the data, not at the device.",
                                facts.more_work)
                  : "It runs other kernels than the rest. That points at its work, not at the device.",
              share_data};
    case larger_kernels:
      return {fmt::format("Its kernels have {:.2f}x as many threads. That points at the data, not at the device.",
                          facts.more_work),
              share_data};
    case host:
      break;
  }
  return {
      "The GPU itself is as fast as the others.",
      "Take that work off the step, or have all ranks share it. If they all run the same code, check that this rank "
      "has its own cores and as fast a disk."};
}

std::string collective_line(const CollectiveUse& use, const Judged& judged) {
  std::string line = fmt::format("{}: {} moving data, of which {} is not hidden", quoted_name(use.name),
                                 time_on_a_gpu(use.moving, judged), time_on_a_gpu(use.exposed_moving, judged));
  if (use.waiting > 0) line += fmt::format(", and {} waiting for the last rank", time_on_a_gpu(use.waiting, judged));
  if (const std::optional<double> bandwidth = use.bus_bandwidth()) {
    line += fmt::format("; {} a call, at a bus bandwidth of {}", size_text(use.bytes / use.calls),
                        bandwidth_text(*bandwidth));
  }
  return line;
}

}  // namespace

void put_in_words(const SlowGpu& facts, const Judged& judged, Wording& wording) {
  const NamedActivity& most = facts.excesses.front();
  const std::string who =
      facts.device ? fmt::format("GPU {} of rank {}", *facts.device, facts.rank) : fmt::format("Rank {}", facts.rank);
  const std::string what = facts.reason == SlowGpu::Reason::host
                               ? fmt::format("its GPU waits for the host, above all in {}", activity_text(most))
                               : fmt::format("its work takes {:.2f}x that of the others, above all in {}",
                                             share(facts.load, facts.usual), activity_text(most));
  ReasonWords words = words_for_reason(facts);
  wording.sentences = {fmt::format("{} holds the job back: {}.", who, what), std::move(words.sentence)};
  if (facts.slow_gpus > 1) {
    wording.sentences.push_back(
        fmt::format("In all, {} are slow, on {}.", counted(facts.slow_gpus, "GPU"), ranks_text(wording.focus.ranks)));
  }
  wording.sentences.push_back(prediction(
      facts.slow_gpus > 1 ? "With them as fast as the rest" : "With it as fast as the rest", wording.saving, judged));
  for (const NamedActivity& one : facts.excesses) {
    wording.evidence.push_back(fmt::format("{}: {}, against a median of {} on the others", activity_text(one),
                                           duration_text(one.time), duration_text(one.usual)));
  }
  if (facts.steps > 1) {
    wording.evidence.push_back(
        fmt::format("it is slow in {} of {}", count_text(facts.slow_steps), counted(facts.steps, "step")));
    wording.pattern = 2 * facts.slow_steps > facts.steps ? "always" : "few_steps";
  }
  if (wording.focus.hosts.size() == 1) wording.evidence.push_back("on host " + wording.focus.hosts.front());
  wording.advice = std::move(words.advice);
  wording.weak = !judged.follows_waits;
  wording.accuses = true;
  wording.command = "frame";
}

void put_in_words(const UnevenGpus& facts, const Judged& judged, Wording& wording) {
  const Focus& focus = wording.focus;
  const std::string where = focus.function ? ", above all in " + call_text({*focus.function, focus.place}) : "";
  wording.sentences = {focus.ranks.empty() ? "The GPUs' work is uneven, and the slowest GPU keeps changing."
                                           : fmt::format("The GPUs' work is uneven: there is more on {}{}.",
                                                         ranks_text(focus.ranks), where),
                       fmt::format("The others wait {}{}.", loss_text(wording.lost, judged),
                                   facts.waiting_in.empty() ? "" : ", mostly in " + quoted_name(facts.waiting_in)),
                       prediction("With the same work shared evenly", wording.saving, judged)};
  wording.evidence = {fmt::format("a GPU works or waits for its own host for {} on average, at most {} and at least {}",
                                  duration_text(facts.mean), duration_text(facts.most), duration_text(facts.least))};
  wording.advice =
      "Balance the batches by their tokens or sizes, and the experts or pipeline stages by their cost. If single ranks "
      "pause now and then, run Python's garbage collector at the same step on all.";
  wording.command = "frame";
}

void put_in_words(const ExposedCommunication& facts, const Judged& judged, Wording& wording) {
  const CollectiveUse& most = facts.collectives.front();
  wording.sentences = {
      fmt::format("{} communicating {:.0f}% of the time with no computing to hide it, above all in {}.",
                  gpus_are(judged), 100 * share(wording.lost.value_or(0), judged.all_time), quoted_name(most.name))};
  wording.weak = 2 * most.unfollowed > most.calls;
  wording.sentences.emplace_back(
      wording.weak
          ? "Its other ranks are not in the trace or could not be matched, so this includes any waiting for them."
          : "That time goes to moving data, and not to waiting for a late rank.");
  wording.sentences.push_back(prediction("Without it", wording.saving, judged));
  if (facts.room < wording.saving.value_or(0)) {
    wording.sentences.push_back(
        fmt::format("Overlap alone gains at most {}, since there is no more computing to hide it behind.",
                    time_on_a_gpu(Int128{facts.room} * judged.all_time / std::max<Time>(judged.length, 1), judged)));
  }
  for (const CollectiveUse& use : facts.collectives) wording.evidence.push_back(collective_line(use, judged));
  wording.advice =
      "Overlap it with computing (gradient buckets, prefetching, `async_op=True`), or send less: accumulate gradients "
      "over several batches, or reduce them in 16 bits. If the bus bandwidth is far below the link's, check with "
      "`NCCL_DEBUG=INFO` that NVLink or InfiniBand is used.";
  wording.command = "frame";
}

}  // namespace ranksight
