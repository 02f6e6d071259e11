// The commands that print one analysis each.
#include <memory>

#include "apps/cli/session.hpp"
#include "views/call_sites.hpp"
#include "views/fabric.hpp"
#include "views/info.hpp"
#include "views/profile.hpp"
#include "views/sites.hpp"
#include "views/traffic.hpp"

namespace ranksight {
namespace {

Flag internal_flag(bool& on) {
  return switch_flag("--internal", "Also count the events of the UPC or GASNet runtime itself", on);
}

ExitStatus show_call_sites(const Options& options) {
  Session session(options);
  const CallSites sites = session->call_sites();
  const std::size_t ranks = session->selection().ranks(session->outline().lanes).size();
  return session.show(call_sites_answer(sites, ranks, session->trace(), options.top));
}

}  // namespace

Command info_command() {
  return {"info",
          "What a trace holds: its format, ranks, threads and length",
          "run/traces.otf2",
          {},
          [](const Options& options) {
            Session session(options, Access::placed);
            const Census census = session->census();
            return session.show(info_answer(census, session->outline(), options.top));
          }};
}

Command profile_command() {
  const auto tree = std::make_shared<bool>();
  const auto by_site = std::make_shared<bool>();
  return {"profile",
          "Time per function, and how it differs between ranks",
          "run/traces.otf2 --tree --ranks 0-3",
          {switch_flag("--tree", "A row per call path", *tree),
           switch_flag("--by-site", "A row per MPI or I/O call and source line", *by_site)},
          [tree, by_site](const Options& options) {
            if (*tree && *by_site) throw UsageError("--tree and --by-site are different tables. Ask for one of them.");
            if (*by_site) return show_call_sites(options);
            Session session(options);
            const Profile profile = session->profile(*tree);
            return session.show(profile_answer(profile, session->trace(), options.top));
          }};
}

Command sites_command() {
  const auto question = std::make_shared<SitesQuestion>();
  const auto break_down = [question](std::size_t word) {
    (word == 0 ? question->by_thread : question->by_peer) = true;
  };
  return {"sites",
          "Messages, barriers and allocations per source line",
          "'trace-%' --by peer",
          {choice_flag("--by", "Break each site down; may be given twice", {"thread", "peer"}, break_down),
           internal_flag(question->internal)},
          [question](const Options& options) {
            Session session(options);
            const Sites sites = session->sites(*question);
            return session.show(sites_answer(sites, *question, session->trace(), options.top));
          }};
}

Command matrix_command() {
  const auto internal = std::make_shared<bool>();
  const auto by_host = std::make_shared<bool>();
  return {"matrix",
          "Who sends how much to whom, or a network test's bandwidths",
          "run/traces.otf2 --format csv -o traffic.csv",
          {internal_flag(*internal), by_host_flag(*by_host)},
          [internal, by_host](const Options& options) {
            Session session(options);
            const Traffic traffic = session->traffic(*internal);
            if (session->outline().is_fabric_test())
              return session.show(fabric_answer(summarise_fabric(session->fabric(), *by_host), options.top));
            if (*by_host) throw UsageError("--by host is for a fabric test. A trace's traffic is by rank.");
            return session.show(traffic_answer(traffic, options.top));
          }};
}

}  // namespace ranksight
