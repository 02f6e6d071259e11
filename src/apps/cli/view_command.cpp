#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "apps/cli/session.hpp"
#include "apps/serve/viewer.hpp"
#include "base/interim_name.hpp"
#include "base/replacing.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"

namespace ranksight {
namespace {

constexpr std::uint16_t port_for_a_socket = 8765;

struct ViewOptions {
  Address address;
  std::string source_folder;
  bool stays_closed = false;
};

// For the signal handler, which may only read what is ready.
std::array<std::string, 2> files_to_remove;

extern "C" void remove_viewer_files() {
  for (const std::string& path : files_to_remove) ::unlink(path.c_str());
}

extern "C" void stop_serving(int /*signal*/) {
  InterimName::remove_all();
  remove_viewer_files();
  ::_exit(0);
}

void stop_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, stop_serving) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

// Through a private file, since every user of a login node can read a command line.
void open_browser(const std::string& url, const Workspace& workspace) {
  constexpr std::string_view ending = ".html";
  std::string path = fmt::format("{}/.view-XXXXXX{}", workspace.cache_folder(), ending);
  const int descriptor = ::mkostemps(path.data(), ending.size(), O_CLOEXEC);
  if (descriptor < 0) refuse_to_write(path);
  files_to_remove[1] = path;
  File(descriptor, path).write_at(0, fmt::format(R"(<meta http-equiv="refresh" content="0;url={}">)", url));
  std::string program = "xdg-open";
  const std::array<char*, 3> words = {program.data(), path.data(), nullptr};
  pid_t child = 0;
  ::posix_spawnp(&child, program.c_str(), nullptr, nullptr, words.data(), environ);
}

void announce(const HttpServer& server, const ViewOptions& own, const Options& options) {
  const std::string& socket = own.address.socket_path;
  const std::uint16_t port = socket.empty() ? server.port() : port_for_a_socket;
  const std::string url = fmt::format("http://127.0.0.1:{}/?token={}", port, server.token());
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const passwd* const user = ::getpwuid(::getuid());
  const std::string target =
      socket.empty() ? fmt::format("127.0.0.1:{}", port) : std::filesystem::absolute(socket).string();
  write_file("", fmt::format("{}\nFrom another machine, first: ssh -N -L {}:{} {}{}\nCtrl-C stops the viewer.\n", url,
                             port, printable(target), user ? fmt::format("{}@", user->pw_name) : "", host.data()));
  const bool has_screen = !environment("DISPLAY").empty() || !environment("WAYLAND_DISPLAY").empty();
  if (!own.stays_closed && socket.empty() && has_screen && environment("SSH_CONNECTION").empty())
    open_browser(url, options.workspace);
}

// The filters only say where the page starts.
Options unfiltered(Options options) {
  options.window = {};
  options.ranks = options.hosts = options.output = "";
  return options;
}

[[noreturn]] void follow_leader(const Options& options) {
  stop_on_signals();
  Session session(options, Access::whole);
  const ServedRun run{*session, session->census()};
  const Judgement judgement(*session);
  Crew(run, judgement).follow();
}

ExitStatus run_view(const ViewOptions& own, const Options& options) {
  const Selection first_ranks(options.ranks, options.hosts);
  Options whole = unfiltered(options);
  whole.source_folder = own.source_folder;
  if (options.follows) follow_leader(whole);
  std::optional<Session> session;
  std::optional<ServedRun> served;
  std::optional<Judgement> judgement;
  std::optional<Viewer> viewer;
  const auto start_serving = [&] {
    viewer.emplace(own.address, options.jobs);
    files_to_remove[0] = own.address.socket_path;
    std::atexit(remove_viewer_files);
    std::at_quick_exit(remove_viewer_files);
    stop_on_signals();
    announce(viewer->server(), own, options);
  };
  const auto show_progress = [&](const Progress::State& state) { viewer->show_progress(state.done, state.total); };
  Run& run = *session.emplace(whole, Access::whole, Watcher{show_progress, start_serving});
  const Window window{std::max<Time>(options.window.begin, 0), std::min(options.window.end, run.clocks().span())};
  viewer->show_run(served.emplace(
      ServedRun{run, run.census(), run.warnings(), window,
                first_ranks.is_everything() ? "" : rank_list_text(first_ranks.ranks(run.trace().lanes))}));
  viewer->show_judgement(judgement.emplace(run));
  session->finish();
  viewer->wait();
}

}  // namespace

Command view_command() {
  const auto own = std::make_shared<ViewOptions>();
  return {"view",
          "Explore a run's timeline in your browser",
          "run/traces.otf2 --port 8765",
          {count_flag("--port", "The port to listen on, for this host only (default: any free one)", 0, 65'535,
                      [own](std::size_t port) { own->address.port = static_cast<std::uint16_t>(port); }),
           text_flag("--socket", "PATH", "Listen on a Unix socket instead", own->address.socket_path),
           source_flag(own->source_folder), switch_flag("--no-browser", "Do not open a browser", own->stays_closed)},
          [own](const Options& options) { return run_view(*own, options); }};
}

}  // namespace ranksight
