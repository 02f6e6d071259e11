// The commands that make and replay workloads of scrolling and zooming.
#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "apps/cli/session.hpp"
#include "apps/cli/show.hpp"
#include "model/limits.hpp"
#include "views/workloads.hpp"

namespace ranksight {
namespace {

namespace fs = std::filesystem;

std::string stem_of(const std::string& input) {
  if (input == "-") return "stdin";
  fs::path path = fs::absolute(input).lexically_normal();
  if (!path.has_filename()) return path.parent_path().filename();
  if (std::error_code ignored; fs::is_directory(path, ignored)) return path.filename();
  std::string stem = fs::path(without_compression_suffix(path.native())).stem();
  std::erase(stem, '%');
  return stem;
}

ExitStatus run_windows(const std::string& folder, Options options) {
  refuse_filters(options, "windows");
  const auto file_of = [&](const Workload& workload) -> std::string {
    return fs::path(folder) / fmt::format("{}_{}.dat", stem_of(options.inputs.front()), workload.name);
  };
  // Every run's workloads have the same names.
  for (const Workload& workload : workloads_of({0, 1, 0})) options.outputs.push_back({file_of(workload)});
  Session session(options, Access::placed);
  const Census census = session->census();
  const std::optional<TimeTree> tree = time_tree_of(session->outline(), census);
  const std::vector<Workload> workloads = tree ? workloads_of(*tree) : std::vector<Workload>();
  std::vector<std::string> files;
  for (const Workload& workload : workloads) {
    std::error_code ignored;  // writing tells the cause
    fs::create_directories(folder, ignored);
    files.push_back(file_of(workload));
    write_file(files.back(), window_file_bytes(workload));
  }
  return session.show(windows_answer(tree, workloads, files));
}

struct ReplayOptions {
  std::vector<std::string> files;
  FrameQuestion question{.width = 2000, .height = 1000};
};

ExitStatus run_replay(const ReplayOptions& own, const Options& options) {
  if (!options.window.is_everything())
    throw UsageError("replay takes its windows from --windows, not from --from and --until.");
  std::vector<Workload> workloads;
  std::ranges::transform(own.files, std::back_inserter(workloads), read_window_file);
  Session session(options, Access::drawn);
  if (const auto tree = time_tree_of(session->trace(), session->census()); tree && own.files.empty())
    workloads = workloads_of(*tree);

  FrameEngine engine = session->frames();
  Frame frame;
  std::vector<Latencies> latencies;
  for (const Workload& workload : workloads) {
    std::vector<Window> windows;
    windows.reserve(workload.windows.size());
    for (const SecondsWindow& window : workload.windows)
      windows.push_back(placed(window, session->trace(), session->clocks()));
    latencies.push_back(time_frames(workload.name, windows, own.question, engine, frame));
  }
  return session.show(replay_answer(latencies, frame));
}

}  // namespace

Command windows_command() {
  const auto folder = std::make_shared<std::string>();
  return {"windows",
          "Write time windows for benchmarking a viewer, as PerfData did",
          "run.slog2 --out-dir workloads",
          {text_flag("--out-dir", "DIR", "Where the four files go (default: here)", *folder)},
          [folder](const Options& options) { return run_windows(*folder, options); }};
}

Command replay_command() {
  const auto own = std::make_shared<ReplayOptions>();
  return {"replay",
          "Measure how fast such time windows are drawn",
          "run.rsight --windows run_zoom.dat",
          {{"--windows", "FILE", "A workload to replay (default: all four)",
            [own](const std::string& path) { own->files.push_back(path); }},
           count_flag("--width", "Cells across (default: 2000)", 1, widest_frame,
                      [own](std::size_t count) { own->question.width = count; }),
           count_flag("--height", "Most rows (default: 1000)", 1, lane_limit.most,
                      [own](std::size_t count) { own->question.height = count; })},
          [own](const Options& options) { return run_replay(*own, options); }};
}

}  // namespace ranksight
