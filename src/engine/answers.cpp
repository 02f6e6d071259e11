// The questions that a run answers.
#include <fmt/format.h>
#include "analysis/call_site_sums.hpp"
#include "analysis/name_search.hpp"
#include "base/text.hpp"
#include "engine/run.hpp"
#include "team/team.hpp"
#include "verdict/judge.hpp"

namespace ranksight {

// Without an index the ids are the leader's, which alone goes on.
template <class Accumulator>
auto Run::total(Accumulated<Accumulator>& sums) {
  Team& team = team_of(request_.workspace);
  Accumulator& own = sums.merged();
  if (!index_ && !team.leads()) own.renumber(to_leader_);
  team.send_up([&] { return encoded(own); },
               [&](std::string_view bytes) {
                 const std::unique_ptr<Accumulator> theirs = sums.make_empty();
                 decode(bytes, *theirs);
                 own.merge(*theirs);
               });
  if (index_) {
    team.broadcast(own);
  } else if (!team.leads()) {
    throw Dismissed();
  }
  return own.result();
}

template <class Accumulator, class Question>
auto Run::answer(const Question& question) {
  Accumulated<Accumulator> sums(trace(), question);
  feed({&sums});
  return total(sums);
}

IndexWindow Run::index_window() const {
  return index_ ? IndexWindow{index_.get(), &clocks(), request_.window} : IndexWindow{};
}

Census Run::take_census(std::vector<Consumer*> others) {
  EventCounts counts;
  if (index_ && request_.window.is_everything()) {
    for (const LaneId lane : outline().lanes.all()) {
      if (selection_.includes(outline().lanes[lane])) counts.merge(index_->counts(lane));
    }
    if (!others.empty()) feed(others);
  } else {
    Accumulated<EventCounter> counter(trace(), selection_);
    others.push_back(&counter);
    feed(others);
    counts = total(counter);
  }
  return ranksight::take_census(outline(), clocks(), selection_, counts, request_.window.is_everything());
}

Census Run::census() { return take_census({}); }

Profile Run::profile(bool tree) { return answer<ProfileSums>(ProfileQuestion{selection_, tree, index_window()}); }

CallSites Run::call_sites() {
  return answer<CallSiteSums>(CallSitesQuestion{selection_, index_window(), request_.window.is_everything()});
}

Sites Run::sites(SitesQuestion question) {
  question.selection = selection_;
  Sites sites = answer<SiteSums>(question);
  sort_heaviest_first(sites.rows, trace());
  return sites;
}

Traffic Run::traffic(bool internal) { return answer<TrafficSums>(TrafficQuestion{selection_, internal}); }

Report Run::report(const ReportQuestion& question) {
  progress_.enter("summing");
  const ProfileQuestion of_functions{selection_, false, index_window()};
  const SitesQuestion of_sites{selection_};
  const TrafficQuestion of_traffic{selection_};
  Accumulated<ProfileSums> profile(trace(), of_functions);
  Accumulated<SiteSums> sites(trace(), of_sites);
  Accumulated<TrafficSums> traffic(trace(), of_traffic);
  Report report{request_.inputs, take_census({&profile, &sites, &traffic}), total(profile), total(sites),
                total(traffic)};
  sort_heaviest_first(report.sites.rows, trace());
  report.is_of_fabric_alone = trace().is_fabric_test();
  report.filter = request_;
  report.has_sums_alone = trace().timeline == Timeline::summed;
  if (!report.is_of_fabric_alone) {
    const Graph& ties = graph();
    progress_.enter("judging");
    report.verdict = judge({index(), clocks(), ties, selection_, request_.window},
                           {report.sites, report.traffic,
                            [this] { return answer<CallSiteSums>(CallSitesQuestion{selection_, index_window()}); }},
                           question.step);
  }
  if (const SharedFabric test = fabric()) report.add_fabric(test, question.by_host);
  return report;
}

std::vector<LaneStack> Run::stacks_at(Time time) {
  warn_if_outside_run({time, time + 1});
  return ranksight::stacks_at(index(), selection_, clocks(), time);
}

std::vector<FunctionId> Run::look_up(const std::string& name, bool is_pattern) {
  std::vector<FunctionId> functions = functions_named(trace().functions, name, is_pattern);
  if (!functions.empty()) return functions;
  const std::vector<std::string> similar = similar_names(trace().functions, name);
  diagnostics_.add(
      {"no_such_function", 1,
       fmt::format("no function {} '{}'; {}", is_pattern ? "matches" : "is named", name,
                   similar.empty() ? "`ranksight profile` lists them" : "similar: " + joined(similar, ", "))});
  return functions;
}

Occurrences Run::find(std::vector<FunctionId> functions, std::size_t most) {
  return find_occurrences(index(), clocks(), {std::move(functions), selection_, request_.window, most},
                          request_.workspace);
}

FrameEngine Run::frames() { return {index(), clocks(), selection_, request_.workspace, progress_}; }

}  // namespace ranksight
