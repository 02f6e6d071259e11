#include <fmt/format.h>

#include "base/units.hpp"
#include "model/selection.hpp"
#include "views/words/findings.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

std::string crowd_headline(const SharedCore& facts) {
  const std::vector<Rank> numbers(facts.cores.begin(), facts.cores.end());
  const std::string cores =
      fmt::format("{} {} of {}", numbers.size() == 1 ? "core" : "cores", rank_list_text(numbers), facts.host);
  const std::string ranks = ranks_text(facts.ranks);
  if (facts.rival == SharedCore::Rival::own_threads) {
    return fmt::format("There are more threads than cores: the {} of {} share {}.", counted(facts.workers, "thread"),
                       ranks, cores);
  }
  if (facts.rival == SharedCore::Rival::other_programs) {
    return fmt::format("Something else takes the core of {}, {}. The rank has no more work than the others.", ranks,
                       cores);
  }
  const std::string threads =
      facts.workers > facts.ranks.size() ? ", with " + counted(facts.workers, "thread") + "," : "";
  return fmt::format("Ranks get in each other's way: {}{} share {}.", ranks, threads, cores);
}

std::string crowd_advice(const SharedCore& facts) {
  if (facts.rival == SharedCore::Rival::other_programs)
    return "Look with `top` for other processes on that host, and ask for whole nodes, as with `srun --exclusive`.";
  const std::size_t threads = facts.workers / facts.ranks.size();
  if (threads > 1) {
    return fmt::format(
        "Give each rank a core for each thread: `mpiexec --map-by slot:PE={0}` with Open MPI, `-bind-to core:{0}` "
        "with MPICH, or `srun --cpus-per-task={0}`. Or set OMP_NUM_THREADS to the cores that a rank has.",
        threads);
  }
  return "Give each rank a core: `mpiexec --bind-to core --map-by core`, or `srun --cpu-bind=cores`. Start no more "
         "ranks on a host than it has cores, and see that no script or library pins them anew.";
}

}  // namespace

void put_in_words(const SharedCore& facts, const Judged& judged, Wording& wording) {
  wording.sentences = {crowd_headline(facts),
                       fmt::format("Waiting for a core costs {}, including the waits of other ranks that it causes.",
                                   loss_text(wording.lost, judged)),
                       prediction("With a core each", wording.saving, judged)};
  wording.evidence = {fmt::format(
      "the rank that is worst off is ready but without a core for {:.0f}% of the time, as estimated from samples",
      100 * facts.starved_share)};
  if (wording.focus.ranks.size() > facts.ranks.size())
    wording.evidence.push_back("in all, it strikes " + some_ranks(wording.focus.ranks));
  wording.advice = crowd_advice(facts);
  wording.command = "info";
}

}  // namespace ranksight
