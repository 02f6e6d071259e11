#pragma once

#include <optional>
#include "analysis/census.hpp"
#include "analysis/profile.hpp"
#include "analysis/sites.hpp"
#include "analysis/traffic.hpp"
#include "engine/request.hpp"
#include "fabric/diagnosis.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

struct ReportQuestion {
  std::string step{};    // the function that marks the iterations; if empty it is looked for
  bool by_host = false;  // of a fabric test
};

struct Report {
  std::vector<std::string> inputs{};  // as the user named them
  Census census{};
  Profile profile{};
  Sites sites{};  // sorted by sort_heaviest_first
  Traffic traffic{};
  Verdict verdict{};
  std::optional<FabricSummary> fabric{};
  std::optional<FabricDiagnosis> fabric_diagnosis{};
  Filter filter{};
  bool is_of_fabric_alone = false;
  bool has_sums_alone = false;  // and so no timeline

  // Adds a fabric test and its diagnosis.
  void add_fabric(const SharedFabric& test, bool by_host) {
    fabric_diagnosis = diagnose(fabric.emplace(summarise_fabric(test, by_host)));
  }

  bool has_findings() const {
    return !verdict.findings.empty() || (fabric_diagnosis && !fabric_diagnosis->findings.empty());
  }
};

}  // namespace ranksight
