#include <memory>

#include "apps/cli/session.hpp"
#include "apps/cli/several_runs.hpp"
#include "apps/cli/show.hpp"
#include "base/units.hpp"
#include "views/report.hpp"
#include "views/report_page.hpp"

namespace ranksight {
namespace {

struct ReportOptions {
  std::string step;
  std::string html;
  std::string source_folder;
  bool fail_on_finding = false;
  bool by_host = false;
  FabricLook look;
};

ExitStatus run_report(const ReportOptions& own, Options options) {
  options = with_page(options, own.html);
  options.source_folder = own.source_folder;
  Session session(options, Access::judged);
  const Trace& trace = session->trace();
  const Report report = session->report({own.step, own.by_host});
  // All of the index is read before any output.
  const PageExtras extras = own.html.empty() ? PageExtras{} : page_extras_of(report, *session);
  session->dismiss_followers();
  const ExitStatus status = with_page_written(
      own.html, [&](Output& page) { write_report_page(report, extras, own.look, trace, session->warnings(), page); },
      [&] { return session.show(report_answer(report, trace, options.top)); });
  if (!own.fail_on_finding || !report.has_findings()) return status;
  std::fputs("ranksight: there is a finding, and --fail-on-finding was given.\n", stderr);
  return ExitStatus::gate_failed;
}

}  // namespace

Command report_command() {
  const auto own = std::make_shared<ReportOptions>();
  return {"report",
          "Say why a run is slow, and what would help",
          "run/traces.otf2",
          {text_flag("--html", "FILE", "Also write the report as one self-contained page", own->html),
           source_flag(own->source_folder),
           text_flag("--step", "NAME", "The function that marks each iteration (default: found by itself)", own->step),
           switch_flag("--fail-on-finding", "Exit with status 3 if anything stands out", own->fail_on_finding),
           by_host_flag(own->by_host),
           {"--scale-max", "MIB_S", "For a network test: the top of the colour scale, so that pages compare",
            [own](const std::string& text) {
              own->look.scale_max = parse_bandwidth(text);
              if (!own->look.scale_max)
                throw UsageError("--scale-max: '" + text + "' is not a number of MiB/s above 0.");
            }}},
          [own](const Options& options) { return run_report(*own, options); }};
}

}  // namespace ranksight
