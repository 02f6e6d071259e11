#include "analysis/workloads.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <functional>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/file.hpp"

namespace ranksight {
namespace {

constexpr std::uint64_t events_per_leaf = 2048;
constexpr int deepest_derived = 12;  // 513 windows across the run
constexpr int deepest = 24;          // two million
constexpr int zoom_steps = 20;       // a millionfold

using NextWindow = std::function<SecondsWindow(const SecondsWindow& before, int step)>;

// Ends before the first window that leaves the run or stands still.
Workload generate(std::string name, const TimeTree& tree, SecondsWindow window, const NextWindow& next) {
  Workload workload{std::move(name), {}};
  while (tree.begin <= window.begin && window.end <= tree.end && workload.windows.size() < std::size_t{1} << deepest) {
    workload.windows.push_back(window);
    const SecondsWindow& before = workload.windows.back();
    window = next(before, static_cast<int>(workload.windows.size()));
    if (window.begin == before.begin && window.end == before.end) break;
  }
  return workload;
}

}  // namespace

std::optional<TimeTree> time_tree_of(const Trace& trace, const Census& census) {
  if (trace.time_tree) return trace.time_tree;
  const EventCounts& counts = census.counts;
  const std::uint64_t events = counts.calls + counts.samples + counts.messages + counts.gets + counts.puts;
  if (events == 0) return std::nullopt;
  const auto depth = static_cast<int>(std::bit_width((events - 1) / events_per_leaf));
  return TimeTree{0, static_cast<double>(census.span) / 1e9, std::min(depth, deepest_derived)};
}

std::vector<Workload> workloads_of(const TimeTree& tree) {
  if (tree.depth > deepest) {
    throw Error(fmt::format("the log's tree is {} deep, past the limit of {}. Convert it with larger leaves.",
                            tree.depth, deepest));
  }
  const double centre = (tree.begin + tree.end) / 2;
  const double half = (tree.end - tree.begin) / 2 / (std::ldexp(1.0, std::max(tree.depth - 3, 0)) + 1);
  const auto around = [](double middle, double reach) { return SecondsWindow{middle - reach, middle + reach}; };

  const auto forward = [](const SecondsWindow& at, int) { return SecondsWindow{at.end, at.end + (at.end - at.begin)}; };
  const auto backward = [](const SecondsWindow& at, int) {
    return SecondsWindow{at.begin - (at.end - at.begin), at.begin};
  };
  double offset = 0;
  const auto alternate = [&](const SecondsWindow&, int step) {
    if (step % 2 == 1) offset += 4 * half;
    return around(step % 2 == 1 ? centre - offset : centre + offset, half);
  };
  const auto zoom = [&](const SecondsWindow& at, int step) {
    if (step >= 2 * zoom_steps) return step == 2 * zoom_steps ? SecondsWindow{tree.begin, tree.end} : at;
    return around(centre, std::ldexp((tree.end - tree.begin) / 2, std::abs(step - zoom_steps) - zoom_steps));
  };
  return {generate("fscroll", tree, around(centre, half), forward),
          generate("bscroll", tree, around(centre, half), backward),
          generate("altzoom", tree, around(centre, half), alternate),
          generate("zoom", tree, {tree.begin, tree.end}, zoom)};
}

Window placed(const SecondsWindow& window, const Trace& trace, const Clocks& clocks) {
  const auto place = [&](double seconds) {
    const long double nanoseconds = seconds * 1e9L - (trace.time_tree ? static_cast<long double>(clocks.origin()) : 0);
    return static_cast<Time>(
        std::llround(std::clamp<long double>(nanoseconds, Time{-time_limit / 4}, Time{time_limit / 4})));
  };
  return {place(window.begin), std::max(place(window.end), place(window.begin) + 1)};
}

std::string window_file_bytes(const Workload& workload) {
  std::string bytes;
  for (const SecondsWindow& window : workload.windows) {
    for (const double time : {window.begin, window.end})
      ByteWriter(bytes).little(__builtin_bswap64(std::bit_cast<std::uint64_t>(time)));
  }
  return bytes;
}

Workload read_window_file(const std::string& path) {
  const MappedFile file(File::open(path));
  const auto refuse = [&](std::string_view cause) {
    return Error(fmt::format("{}: {}, so it is not a file of windows. `ranksight windows` writes them.", path, cause));
  };
  if (file.bytes().empty()) throw refuse("it is empty");
  if (file.bytes().size() % 16 != 0) throw refuse("its size is no multiple of 16");
  Workload workload{std::filesystem::path(path).stem(), {}};
  for (ByteReader in(file.bytes()); !in.at_end();) {
    const SecondsWindow window{in.big<double>(), in.big<double>()};
    constexpr double longest = static_cast<double>(time_limit) / 1e9;
    const bool sound = -longest <= window.begin && window.begin <= window.end && window.end <= longest;  // NaN is not
    if (!sound) {
      throw refuse(fmt::format("window {} is out of range or ends before it begins", workload.windows.size() + 1));
    }
    workload.windows.push_back(window);
  }
  return workload;
}

}  // namespace ranksight
