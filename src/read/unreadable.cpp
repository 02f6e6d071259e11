#include "read/unreadable.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/text.hpp"

namespace ranksight {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view ask_rocprof_for_json =
    "Run rocprofv3 again with --output-format json, and name the files NAME_results.json.";

// One word for a shell, which no program takes for an option.
std::string as_argument(const std::string& path) {
  const auto is_harmless = [](char c) { return is_letter(c) || is_digit(c) || contains("_-+./", {&c, 1}); };
  std::string word = path.starts_with('-') ? "./" : "";
  for (const char c : path) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return std::ranges::all_of(path, is_harmless) ? word : "'" + word + "'";
}

Unreadable nsight_report(const Input& input, bool is_raw) {
  std::filesystem::path path = input.is_pipe() ? "REPORT.nsys-rep" : without_compression_suffix(input.path());
  std::string steps = input.is_plain() || input.is_pipe() ? "Run" : "Unpack it, run";
  if (is_raw) {
    steps += fmt::format(" `QdstrmImporter -i {}`, which comes with Nsight Systems, then",
                         as_argument(input.is_pipe() ? "REPORT.qdstrm" : path.string()));
    path.replace_extension(".nsys-rep");
  }
  return {is_raw ? "an unfinished report of Nsight Systems" : "a report of Nsight Systems, which only nsys can read",
          fmt::format("{} `nsys export --type sqlite {}`, and name the .sqlite file that it writes.", steps,
                      as_argument(path.string())),
          true};
}

Unreadable other_database(const Input& input) {
  if (contains(input.head(), "rocpd_"))
    return {"a rocpd database of AMD's profilers", std::string(ask_rocprof_for_json)};
  if (contains(input.head(), "CUPTI_ACTIVITY_KIND_") && contains(input.head(), "_id_"))
    return {"a database of nvprof", "Profile the job with `nsys profile --export sqlite`, and name the .sqlite file."};
  if (contains(input.head(), "CREATE TABLE lanes") && contains(input.head(), "CREATE TABLE calls"))
    return {"an SQLite export of ranksight, which is for other tools", "Name the trace that it was made from."};
  return {"an SQLite database, but no export of Nsight Systems",
          input.is_plain() ? "Name a trace, or a file that `nsys export --type sqlite` wrote."
                           : "If it should be one, unpack it into a file and name that."};
}

bool is_rocprof_table(std::string_view head) {
  const std::string_view header = head.substr(0, head.find('\n'));
  const auto has = [&](std::string_view column) { return contains(header, fmt::format("\"{}\"", column)); };
  return (has("Correlation_Id") && (has("Start_Timestamp") || has("Dispatch_Id"))) ||
         (has("Logical_Node_Id") && has("Agent_Type")) || (has("TotalDurationNs") && has("AverageNs"));
}

bool is_nccl_test(std::string_view head) {
  return (contains(head, "# nThread ") && contains(head, " nGpus ")) ||
         (contains(head, " busbw ") && contains(head, "# Avg bus bandwidth"));
}

}  // namespace

bool is_sqlite(const Input& input) { return input.head().starts_with("SQLite format 3\0"sv); }

std::optional<Unreadable> identify_unreadable(const Input& input) {
  const std::string_view head = input.head();
  const std::string_view path = without_compression_suffix(input.path());
  if (head.empty()) return std::nullopt;
  if (is_sqlite(input)) return other_database(input);
  if (head.starts_with("NVIDIA Tegra Profiler Report")) return nsight_report(input, false);
  if (contains(head.substr(0, 64), "NVIDIA Nsight Systems Stream") || path.ends_with(".qdstrm"))
    return nsight_report(input, true);
  if (path.ends_with(".nsys-rep") || path.ends_with(".qdrep")) return nsight_report(input, false);
  if (head.starts_with("NVR\0"sv) || path.ends_with(".ncu-rep")) {
    return Unreadable{"a report of Nsight Compute, which has the counters of single kernels and no timeline",
                      "Profile the job with `nsys profile --export sqlite`, and name the .sqlite file."};
  }
  if (path.ends_with(".xplane.pb")) {
    return Unreadable{"a profile for TensorBoard (XPlane)",
                      "Name the .trace.json.gz file beside it. JAX writes one if start_trace is given "
                      "create_perfetto_trace=True."};
  }
  if (is_rocprof_table(head)) return Unreadable{"a CSV table of rocprofv3", std::string(ask_rocprof_for_json)};
  if (is_nccl_test(head)) {
    return Unreadable{"the output of nccl-tests, which has bandwidths and no timeline",
                      "To find a slow node or link, run ranksight-fabric. To see why a job is slow, profile it with "
                      "PyTorch's profiler or Nsight Systems."};
  }
  return std::nullopt;
}

}  // namespace ranksight
