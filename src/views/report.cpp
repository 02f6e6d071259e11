#include "views/report.hpp"

#include "views/fabric.hpp"
#include "views/imbalance.hpp"
#include "views/info.hpp"
#include "views/profile.hpp"
#include "views/sites.hpp"
#include "views/traffic.hpp"
#include "views/verdict.hpp"

namespace ranksight {
namespace {

void print_report(const Report& report, const Trace& trace, const Top& top, Page& page) {
  if (trace.timeline != Timeline::none || report.fabric) print_verdict(report, page);
  page.heading("Run", run_summary(report.census, trace));
  print_verdict_tables(report.verdict, top, page);
  if (!report.profile.rows.empty()) print_top_functions(report.profile, trace, top.in_text(10), page);
  print_imbalance(report.profile, trace, top.in_text(8), page);
  print_sites(report.sites, trace, top.in_text(5), page);
  print_traffic(report.traffic, top.in_text(5), false, page);
  if (report.fabric) print_fabric(*report.fabric, top, page);
}

void write_report(const Report& report, const Trace& trace, std::size_t most, JsonWriter& json) {
  write_verdict(report, most, json);
  json.begin_group("run");
  describe_run(json, report.census, trace);
  json.end_group();
  json.begin_group("profile");
  json.table("rows", profile_table(report.profile, trace, most));
  json.end_group();
  json.table("imbalance", imbalance_table(imbalanced_functions(report.profile, trace), trace, most));
  json.begin_group("sites");
  write_sites(report.sites, {}, trace, most, json);
  json.end_group();
  json.table("traffic", flow_table(report.traffic, most));
  json.table("collectives", collective_table(report.traffic, most));
  if (!report.fabric) return;
  json.begin_group("fabric");
  write_fabric_summary(*report.fabric, most, json);
  json.end_group();
}

}  // namespace

Answer report_answer(const Report& report, const Trace& trace, const Top& top) {
  return {[&](Page& page) { print_report(report, trace, top, page); },
          [&](JsonWriter& json) { write_report(report, trace, top.in_data(), json); },
          trace.is_fabric_test() ? host_bandwidth_table(*report.fabric, top.in_data())
                                 : profile_table(report.profile, trace, top.in_data())};
}

}  // namespace ranksight
