#include "views/report_page.hpp"

#include <fmt/format.h>

#include "views/info.hpp"
#include "views/report_page_parts.hpp"

namespace ranksight {
namespace {

struct PageSection {
  std::string id;
  std::string title;
  Html content;
};

std::string run_name(const std::vector<std::string>& inputs) {
  if (inputs.empty() || inputs.front() == "-") return "standard input";
  return inputs.size() == 1 ? inputs.front() : fmt::format("{} and {} more", inputs.front(), inputs.size() - 1);
}

}  // namespace

void write_report_page(const Report& report, const PageExtras& extras, const FabricLook& look, const Trace& trace,
                       std::span<const Warning> warnings, Output& output, std::string_view nonce) {
  std::vector<PageSection> sections = {
      {"efficiency", "Efficiency", efficiency_part(report.verdict)},
      {"timeline", "Timeline", timeline_part(extras, trace)},
      {"waits", "Waits", waits_part(report.verdict)},
      {"critical-path", "Critical path", critical_path_part(report)},
      {"gpus", "GPUs", gpu_part(report.verdict)},
      {"functions", "Functions", functions_part(report.profile.without_labels(trace), trace)},
      {"tree", "Call tree", tree_part(extras.tree, trace)},
      {"source", "Source", source_part(extras)},
      {"sites", "Call sites", sites_part(report.sites, trace)},
      {"traffic", "Traffic", traffic_part(report.traffic, report.profile)},
  };
  if (report.fabric) {
    sections.insert(sections.end(), {{"bandwidth", "Bandwidth", bandwidth_part(*report.fabric, look)},
                                     {"hosts", "Hosts", hosts_part(*report.fabric)},
                                     {"sizes", "Message sizes", message_sizes_part(*report.fabric->shown)},
                                     {"latency", "Latency", latency_part(*report.fabric->shown)},
                                     {"test", "The fabric test", fabric_run_part(*report.fabric, look)}});
  }
  Html links;
  Html content = Html::element("section", {{"id", "verdict"}}, verdict_part(report, extras, trace, warnings));
  for (const PageSection& section : sections) {
    if (section.content.empty()) continue;
    links += Html::element("a", {{"href", "#" + section.id}}, section.title);
    content += Html::element("section", {{"id", section.id}}, tag("h2", section.title) + section.content);
  }
  const std::string title = "ranksight report: " + run_name(report.inputs);
  const Html header = tag("h1", title) + tag("p", "note", run_summary(report.census, trace)) +
                      filter_html(report.filter) + tag("nav", links);
  Html::write_document(title, tag("header", header) + tag("main", content), output, nonce);
}

}  // namespace ranksight
