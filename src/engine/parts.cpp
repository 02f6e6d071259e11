#include "engine/parts.hpp"

#include "analysis/gaps.hpp"

namespace ranksight {
namespace {

template <class Sums, class Question>
auto summed(const Run& run, const Part& part, const Question& question) {
  Accumulated<Sums> sums(run.trace(), question);
  Progress unseen;
  StepsIfPaused exact(sums, run.trace());
  run.index().replay(exact, part.selection, run.clocks(), part.window, unseen);
  return sums.merged().result();
}

}  // namespace

Profile profile_of(const Run& run, const Part& part, bool tree) {
  const IndexWindow cut{&run.index(), &run.clocks(), part.window};
  return summed<ProfileSums>(run, part, ProfileQuestion{part.selection, tree, cut});
}

Sites sites_of(const Run& run, const Part& part) {
  Sites sites = summed<SiteSums>(run, part, SitesQuestion{part.selection});
  sort_heaviest_first(sites.rows, run.trace());
  return sites;
}

Traffic traffic_of(const Run& run, const Part& part) {
  return summed<TrafficSums>(run, part, TrafficQuestion{part.selection});
}

}  // namespace ranksight
