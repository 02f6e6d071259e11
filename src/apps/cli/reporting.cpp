#include "apps/cli/reporting.hpp"

#include "verdict/fabric_verdict.hpp"
#include "verdict/judge.hpp"

namespace ranksight {

Report make_report(Session& session, const ReportQuestion& question, SyncGraph& graph) {
  const Trace& trace = session.trace();
  const ProfileQuestion of_functions{session.selection(), false, question.window.is_everything()};
  const SitesQuestion of_sites{session.selection()};
  const TrafficQuestion of_traffic{session.selection()};
  Accumulated<ProfileSums> profile(trace, of_functions);
  Accumulated<SiteSums> sites(trace, of_sites);
  Accumulated<TrafficSums> traffic(trace, of_traffic);
  Report report{session.take_census({&profile, &sites, &traffic}), session.total(profile).result(),
                session.total(sites).result(), session.total(traffic).result()};
  sort_heaviest_first(report.sites.rows, trace);
  if (!trace.is_fabric_test()) {
    graph = session.sync_graph();
    report.verdict = judge({session.index(), session.clocks(), graph, session.selection(), question.window},
                           report.sites, report.traffic, question.step);
  }
  if (const SharedFabric fabric = session.fabric()) {
    report.fabric = summarise_fabric(fabric, question.by_host);
    if (trace.is_fabric_test()) {
      report.verdict = judge_fabric(*report.fabric);
    } else {
      join_fabric_verdict(report.verdict, *report.fabric);
    }
  }
  return report;
}

}  // namespace ranksight
