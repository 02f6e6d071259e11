// Answers one question of the Python package, in the form of render/columns.hpp. The two are always of one release.
#include <memory>

#include "apps/cli/session.hpp"
#include "export/call_columns.hpp"
#include "render/columns.hpp"
#include "views/call_sites.hpp"
#include "views/fabric.hpp"
#include "views/filtered.hpp"
#include "views/info.hpp"
#include "views/profile.hpp"
#include "views/report_page.hpp"
#include "views/sites.hpp"
#include "views/traffic.hpp"

namespace ranksight {
namespace {

enum class Asked : std::uint8_t { info, report, profile, call_sites, sites, matrix, calls };

struct PythonQuestion {
  Asked asked = Asked::info;
  std::optional<std::string> name;
  std::string step;
  SitesQuestion sites;
  bool is_pattern = false;
  bool tree = false;
};

void write_report(const PythonQuestion& question, Run& run, Output& output) {
  const Report report = run.report({question.step});
  Output text;
  Page terminal(text, {.unicode = true});
  const Top usual;
  const Answer answer = with_filter(report_answer(report, run.trace(), usual), run.request());
  answer.text(terminal);
  Output page;
  write_report_page(report, page_extras_of(report, run), {}, run.trace(), run.warnings(), page);
  const auto members = [&](JsonWriter& json) {
    answer.json(json);
    json.field("as_text", text.take());
    json.field("as_page", page.take());
  };
  write_header_alone(members, run.warnings(), output);
}

void write_calls(const PythonQuestion& question, Run& run, Output& output) {
  run.require_timeline();
  std::optional<std::vector<FunctionId>> only;
  if (question.name) std::ranges::sort(only.emplace(run.look_up(*question.name, question.is_pattern)));
  const Cut cut{run.index(), run.clocks(), run.selection().lanes(run.trace().lanes), run.request().window};
  write_call_columns(cut, only, run.warnings(), output);
}

void write_matrix(const PythonQuestion& question, Run& run, Output& output) {
  const Top all;
  const Traffic traffic = run.traffic(question.sites.internal);
  if (run.outline().is_fabric_test()) {
    write_columns(fabric_answer(summarise_fabric(run.fabric(), false), all).csv, run.warnings(), output);
  } else {
    write_columns(traffic_answer(traffic, all).csv, run.warnings(), output);
  }
}

void write_asked(const PythonQuestion& question, Run& run, Output& output) {
  const Top all;
  const auto write = [&](const Answer& answer) { write_columns(answer.csv, run.warnings(), output); };
  switch (question.asked) {
    case Asked::info: {
      const Census census = run.census();
      write_header_alone(with_filter(info_answer(census, run.outline(), all), run.request()).json, run.warnings(),
                         output);
      break;
    }
    case Asked::report:
      write_report(question, run, output);
      break;
    case Asked::profile: {
      const Profile profile = run.profile(question.tree);
      write(profile_answer(profile, run.trace(), all));
      break;
    }
    case Asked::call_sites: {
      const CallSites sites = run.call_sites();
      write(call_sites_answer(sites, run.selection().ranks(run.outline().lanes).size(), run.trace(), all));
      break;
    }
    case Asked::sites: {
      const Sites sites = run.sites(question.sites);
      write(sites_answer(sites, question.sites, run.trace(), all));
      break;
    }
    case Asked::matrix:
      write_matrix(question, run, output);
      break;
    case Asked::calls:
      write_calls(question, run, output);
  }
}

}  // namespace

Command python_command() {
  const auto own = std::make_shared<PythonQuestion>();
  return {"python-question",
          "",
          "run --ask profile",
          {choice_flag("--ask", "", {"info", "report", "profile", "call_sites", "sites", "matrix", "calls"},
                       [own](std::size_t word) { own->asked = static_cast<Asked>(word); }),
           {"--name", "NAME", "", [own](const std::string& name) { own->name = name; }},
           text_flag("--step", "NAME", "", own->step),
           switch_flag("--regex", "", own->is_pattern),
           switch_flag("--tree", "", own->tree),
           switch_flag("--internal", "", own->sites.internal),
           switch_flag("--by-thread", "", own->sites.by_thread),
           switch_flag("--by-peer", "", own->sites.by_peer)},
          [own](const Options& options) {
            Run run(options, Access::judged);
            Output output("");
            write_asked(*own, run, output);
            output.finish();
            return ExitStatus::done;
          }};
}

}  // namespace ranksight
