#include "engine/parts.hpp"

#include "analysis/call_site_sums.hpp"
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

CallSites call_sites_of(const Run& run, const Part& part) {
  const IndexWindow cut{&run.index(), &run.clocks(), part.window};
  return summed<CallSiteSums>(run, part, CallSitesQuestion{part.selection, cut, part.window.is_everything()});
}

Traffic traffic_of(const Run& run, const Part& part) {
  return summed<TrafficSums>(run, part, TrafficQuestion{part.selection});
}

}  // namespace ranksight
