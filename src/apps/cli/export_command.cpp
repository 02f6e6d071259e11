#include <filesystem>
#include <memory>

#include "apps/cli/session.hpp"
#include "export/exports.hpp"

namespace ranksight {
namespace {

enum class ExportFormat { chrome, otf2, sqlite, folded };

void write_export(ExportFormat format, const Options& options, Session& session) {
  if (format == ExportFormat::folded) {
    const Profile profile = session->profile(true);
    Output output(options.output);
    export_folded(profile, session->trace(), output);
    output.finish();
    return;
  }
  const Cut cut{session->index(), session->clocks(), session->selection().lanes(session->trace().lanes),
                options.window};
  if (format == ExportFormat::otf2) export_otf2(cut, options.output);
  if (format == ExportFormat::sqlite) export_sqlite(cut, options.output);
  if (format != ExportFormat::chrome) return;
  const Graph& graph = session->graph();
  Output output(options.output);
  export_chrome(cut, graph, output);
  output.finish();
}

ExitStatus run_export(ExportFormat format, const Options& options) {
  const bool can_stream = format == ExportFormat::chrome || format == ExportFormat::folded;
  const bool is_folder_for_file = format == ExportFormat::sqlite && std::filesystem::is_directory(options.output);
  if (!can_stream &&
      (options.output.empty() || options.output == "-" || names_a_stream(options.output) || is_folder_for_file))
    throw UsageError("this format cannot be streamed. Name a file or, for OTF2, a folder with -o.");

  if (format == ExportFormat::otf2) check_otf2_output(options.output);
  Session session(options, format == ExportFormat::folded ? Access::one_pass : Access::by_time, {},
                  format == ExportFormat::chrome ? OutputKind::chrome_export : OutputKind::other);
  write_export(format, options, session);
  return session.finish();
}

}  // namespace

Command export_command() {
  const auto format = std::make_shared<ExportFormat>();
  return {"export",
          "Convert a run, or a part of it, for other tools",
          "run/traces.otf2 --to chrome -o cut.json --ranks 0-7 --until 2s",
          {required(choice_flag("--to", "The format", {"chrome", "otf2", "sqlite", "folded"},
                                [format](std::size_t word) { *format = static_cast<ExportFormat>(word); }))},
          [format](const Options& options) { return run_export(*format, options); }};
}

}  // namespace ranksight
