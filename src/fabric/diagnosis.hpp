// Which node, link or switch of a fabric is slow.
#pragma once

#include "fabric/findings.hpp"
#include "fabric/summary.hpp"

namespace ranksight {

// It takes this many hosts to tell which is slow.
constexpr std::size_t least_hosts_to_compare = 3;

struct FabricDiagnosis {
  std::vector<FabricFinding> findings{};  // corruption, then by the bandwidth lost, then latency
  std::vector<std::string> hosts{};       // all that were tested
  std::size_t cleared_flows = 0;          // slow under load, but fast alone
  std::size_t congested_pairs = 0;        // slow, but contention could explain it

  // Tracers and launchers differ in whether they give a host's domain, so these take it either way.
  bool has_tested(const std::string& host) const;
  const FabricFinding* first_finding_on(const std::string& host) const;
};

FabricDiagnosis diagnose(const FabricSummary& fabric);

}  // namespace ranksight
