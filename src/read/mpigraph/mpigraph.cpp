#include "read/mpigraph/mpigraph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "read/mpigraph/line.hpp"
#include "read/mpigraph/runs.hpp"

namespace ranksight::mpigraph {
namespace {

constexpr Flaw other_hosts{"other_hosts", "run",
                           "on other hosts, or in another order, than the first; pairs are matched by host name"};

bool is_mpigraph(const Input& input) {
  const std::string head = lower_case(input.head());
  if (!contains(head, "procs") && !contains(head, "send")) return false;
  std::set<LineKind> kinds;
  for_each_line(without_byte_order_mark(head), [&](const Line& line) { kinds.insert(line.kind); });
  return (kinds.contains(LineKind::start) && kinds.contains(LineKind::ranks)) ||
         (kinds.contains(LineKind::header) && kinds.contains(LineKind::row));
}

FabricTest averaged(const std::vector<Run>& runs, Diagnostics& diagnostics) {
  const Run& first = runs.front();
  std::vector<Endpoint> endpoints = first.test.endpoints;
  std::vector<const FabricTest*> parts;
  std::vector<std::vector<std::size_t>> places;
  std::vector<FabricExtra> extras;
  for (const auto& [name, test] : runs) {
    if (test.parameters != first.test.parameters) {
      throw Error(
          fmt::format("{} has {} but {} has {}, so they cannot be averaged. Name runs with the same parameters.",
                      first.name, parameters_text(first.test.parameters), name, parameters_text(test.parameters)));
    }
    if (test.endpoints != first.test.endpoints) diagnostics.note(other_hosts, {parts.size(), 0, name});
    parts.push_back(&test);
    places.push_back(match_endpoints(test.endpoints, endpoints));
    rank_limit.check(endpoints.size());
    extras.insert(extras.end(), test.extras.begin(), test.extras.end());
  }
  FabricTest mean = pooled(parts, places, std::move(endpoints));
  mean.extras = std::move(extras);
  return mean;
}

// Beside a trace, it leaves the lanes to that.
void read_tests(std::span<const Input> inputs, Reading& reading) {
  Trace& trace = reading.trace;
  std::vector<Run> runs;
  for (std::size_t part = 0; part < inputs.size(); ++part)
    std::ranges::move(read_runs(inputs[part], part, reading), std::back_inserter(runs));
  if (runs.empty()) {
    throw Error(
        fmt::format("{}: this mpiGraph output has neither a Send nor a Recv table. The job ended early: run it "
                    "again, with more time.",
                    inputs.front().name()));
  }
  trace.fabric =
      std::make_shared<FabricTest>(runs.size() == 1 ? std::move(runs.front().test) : averaged(runs, trace.diagnostics));
  if (trace.fabric->size() < 2) {
    trace.diagnostics.add(
        {"one_rank", 1, "the fabric test had one rank, so it measured nothing; run it on two or more"});
  }
  if (!trace.is_fabric_test()) return;
  trace.timeline = Timeline::none;
  for (const Endpoint& endpoint : trace.fabric->endpoints)
    trace.lanes.add({.rank = endpoint.rank, .host = endpoint.host});
  trace.lanes.seal();
}

}  // namespace

constexpr Format format{.name = fabric_format, .recognises = is_mpigraph, .read = read_tests};

}  // namespace ranksight::mpigraph
