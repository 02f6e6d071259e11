#include "cli/session.hpp"
#include "views/report.hpp"

namespace ranksight {
namespace {

ExitStatus run_report(const Options& options) {
  Session session(options);
  const Trace& trace = session.trace();
  const ProfileQuestion of_functions{session.selection()};
  const SitesQuestion of_sites{session.selection()};
  const TrafficQuestion of_traffic{session.selection()};
  Accumulated<ProfileSums> profile(trace, of_functions);
  Accumulated<SiteSums> sites(trace, of_sites);
  Accumulated<TrafficSums> traffic(trace, of_traffic);
  Report report{session.take_census({&profile, &sites, &traffic}), profile.merged().result(), sites.merged().result(),
                traffic.merged().result()};
  sort_heaviest_first(report.sites.rows, trace);
  return session.show(report_answer(report, trace, options.top));
}

}  // namespace

Command report_command() {
  return {"report", "The main job: where a run's time goes", "run/traces.otf2", {}, run_report};
}

}  // namespace ranksight
