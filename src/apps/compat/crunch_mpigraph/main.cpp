// crunch_mpiGraph: the old script's folder of files, from ranksight's reader and page.
#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <ctime>
#include <filesystem>

#include "apps/compat/crunch_mpigraph/bitmap.hpp"
#include "apps/compat/crunch_mpigraph/options.hpp"
#include "base/error.hpp"
#include "base/file_watch.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "engine/guard.hpp"
#include "engine/one_format.hpp"
#include "read/mpigraph/mpigraph.hpp"
#include "views/fabric.hpp"
#include "views/report_page.hpp"
#include "views/verdict.hpp"

namespace ranksight::crunch_mpigraph {
namespace {

void tell(std::string_view text) { std::fputs(fmt::format("crunch_mpiGraph: {}\n", printable(text)).c_str(), stderr); }

std::string date_of(const std::string& path) {
  struct stat status{};
  std::tm parts{};
  std::array<char, 64> text{};
  if (::stat(path.c_str(), &status) == 0 && ::localtime_r(&status.st_mtime, &parts))
    std::strftime(text.data(), text.size(), "%c", &parts);
  return text.data();
}

std::string rank_map(const FabricTest& test) {
  std::string text = "Rank\tNode\n";
  for (const auto& [host, rank] : test.endpoints) text += fmt::format("{}\t{}\n", rank, printable(host));
  return text;
}

// Beside the page.
const std::vector<std::string>& linked_files() {
  static const std::vector<std::string> names = {"map.txt", "send.bmp", "recv.bmp", "send_hist.png", "recv_hist.png"};
  return names;
}

std::string checked_folder(std::string input) {
  while (input.size() > 1 && input.ends_with('/')) input.pop_back();
  std::string folder = input + "_html";
  refuse_to_replace_trace(folder + "/index.html");
  for (const std::string& name : linked_files()) refuse_to_replace_trace(fmt::format("{}/{}", folder, name));
  return folder;
}

void make_folder(const std::string& folder) {
  std::error_code failure;
  std::filesystem::create_directory(folder, failure);
  if (!failure) return;
  throw Error(fmt::format("{}: cannot be made: {}. Copy the input to a folder that you may write to.", folder,
                          failure.message()));
}

void write_pictures(const FabricSummary& fabric, Direction direction, const FabricLook& look,
                    const std::string& folder) {
  const std::string stem = fmt::format("{}/{}", folder, name_of(direction));
  if (std::isnan(fabric.of(direction).max)) {
    for (const char* const ending : {".bmp", "_hist.png"}) std::remove((stem + ending).c_str());
    return;
  }
  Output bitmap(stem + ".bmp");
  write_bitmap(fabric.shown->table(direction), look.scale_max.value_or(fabric.of(direction).max), look.by_distance,
               bitmap);
  bitmap.finish();
  write_file(stem + "_hist.png", histogram_png(bandwidth_histogram(fabric, direction, look)));
}

void crunch(const Options& options) {
  const std::string folder = checked_folder(options.inputs.front());
  Trace trace;
  Report report = OneFormat(options.inputs, mpigraph::format).fabric_report(trace, !options.by_rank);
  const std::vector<Warning> warnings = trace.diagnostics.warnings();
  for (const Warning& warning : warnings) tell("warning: " + warning.text);

  report.inputs = options.inputs;
  const FabricSummary& fabric = *report.fabric;
  if (fabric.hosts->size() == 1 && !options.by_rank) tell("the test ran on one host, so the report is by rank.");
  FabricLook look{
      options.max, options.by_distance, options.zoom, {{"Date", date_of(options.inputs.front())}}, linked_files()};
  for (const Direction direction : directions) {
    if (std::isnan(fabric.of(direction).max))
      std::erase_if(look.files, [&](const std::string& name) { return name.starts_with(name_of(direction)); });
  }
  make_folder(folder);

  parallel_for(directions.size(), [&](std::size_t at) { write_pictures(fabric, directions.at(at), look, folder); });
  write_file(folder + "/map.txt", rank_map(*fabric.shown));
  Output index(folder + "/index.html");
  write_report_page(report, {}, look, trace, warnings, index);
  index.finish();

  Output output("");
  Page page(output, Terminal::at(output.descriptor()));
  print_verdict(report, page);
  page.raw_line(printable(fmt::format("Report complete: {}/index.html", folder)));
  output.finish();
}

int run(std::span<char* const> arguments) {
  try {
    const Options options = parse_options(arguments);
    if (options.help) {
      write_file("", help_text);
    } else {
      with_workers(default_workers(), [&] { crunch(options); });
    }
    return 0;
  } catch (const UsageError& error) {
    tell(fmt::format("{} See crunch_mpiGraph -help.", error.what()));
    return 2;
  } catch (const std::exception& error) {
    tell(cause_of(error));
    return 1;
  }
}

}  // namespace
}  // namespace ranksight::crunch_mpigraph

int main(int argc, char** argv) { return ranksight::crunch_mpigraph::run({argv + 1, argv + argc}); }
