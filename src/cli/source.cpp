#include "cli/source.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/pending_file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/formats.hpp"
#include "store/index_writer.hpp"

namespace ranksight {
namespace {

constexpr std::string_view index_format = "ranksight index";

std::span<const Format> formats_and_index() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> all = {
        {index_format, [](const Input& input) { return starts_like_container(input.head()); }, nullptr, nullptr, true}};
    all.insert(all.end(), all_formats().begin(), all_formats().end());
    return all;
  }();
  return formats;
}

bool is_stream(const std::string& argument) {
  std::error_code ignored;
  return argument == "-" || std::filesystem::is_other(argument, ignored);
}

Job job_of(const Options& options) {
  Team& team = *options.workspace.team;
  if (team.any(std::ranges::any_of(options.inputs, is_stream))) team.disband();  // a pipe has one reader
  Job job = find_job(options.inputs, formats_and_index());
  std::size_t leaders_count = job.inputs.size();
  team.broadcast(leaders_count);
  if (job.inputs.size() != leaders_count) {
    throw Error(
        fmt::format("process {} finds {} of the input, but process 0 finds {}. Put it where every node sees all of it.",
                    team.index(), counted(job.inputs.size(), "file"), leaders_count));
  }
  return job;
}

}  // namespace

Source::Source(const Options& options) : workspace_(options.workspace), job_(job_of(options)) {
  if (is_index() && job_.inputs.size() > 1) {
    throw Error(fmt::format("{} and {} are both indexes, and each is a whole run. Name one.", job_.inputs[0].name(),
                            job_.inputs[1].name()));
  }
  if (is_index() || std::ranges::any_of(job_.inputs, &Input::is_pipe) ||
      std::ranges::any_of(job_.tests, &Input::is_pipe))
    return;
  Team& team = *workspace_.team;
  if (job_.format->may_grow && team.any(std::ranges::any_of(job_.inputs, job_.format->may_grow))) {
    team.disband();  // processes would see it in different states
    return;
  }
  std::vector<std::string> named;
  named.reserve(options.inputs.size());
  for (const std::string& input : options.inputs) named.push_back(std::filesystem::absolute(input).lexically_normal());
  key_ = CacheKey::of_files(paths(), joined(std::span(named).first(std::min<std::size_t>(named.size(), 3)), " "));
  team.broadcast(*key_);
}

bool Source::is_index() const { return job_.format->name == index_format; }

std::vector<std::string> Source::paths() const {
  std::vector<std::string> all;
  all.reserve(job_.inputs.size());
  for (const Input& input : job_.inputs) all.push_back(input.path());
  for (const Input& input : job_.tests) all.push_back(input.path());
  // Every file of one job has the same companions, or none.
  if (job_.format->companions) std::ranges::move(job_.format->companions(job_.inputs.front()), std::back_inserter(all));
  return all;
}

void Source::refuse_to_overwrite(const std::string& path) const {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return;
  for (const std::string& input : paths()) {
    if (std::filesystem::equivalent(input, path, ignored)) {
      throw UsageError(fmt::format("{} is an input, and is not overwritten. Name another file for the output.", path));
    }
  }
}

IdMap Source::read(Trace& trace, Consumer& consumer, Progress& progress) const {
  if (!is_shared_out() && !workspace_.team->leads()) return {};
  const Workspace workspace = is_shared_out() ? workspace_ : workspace_.without_team();
  Reading reading{trace, consumer, workspace, progress};
  return job_.read(reading);
}

SharedFabric Source::fabric_beside_index(Diagnostics& diagnostics, Progress& progress) const {
  if (!is_index() || !job_.test_format) return nullptr;
  Trace trace;
  Consumers nobody({});
  Reading reading{trace, nobody, workspace_, progress};
  job_.test_format->read(job_.tests, reading);
  for (const Warning& warning : trace.diagnostics.warnings()) diagnostics.add(warning);
  return trace.fabric;
}

std::optional<File> Source::find_index() {
  if (key_) return Cache(workspace_).find(*key_);
  Diagnostics ignored;  // an index that is cut short is refused anyway
  return is_index() ? std::optional(job_.inputs.front().seekable(workspace_, ignored)) : std::nullopt;
}

void Source::write_index(ContainerWriter& writer, Progress& progress, bool with_levels) {
  graph_ = ranksight::write_index([&](Trace& trace, Consumer& consumer) { read(trace, consumer, progress); },
                                  workspace_, progress, writer, with_levels);
}

File Source::make_index(Progress& progress, bool with_levels) {
  if (key_)
    return Cache(workspace_).add(*key_, [&](ContainerWriter& writer) { write_index(writer, progress, with_levels); });
  File file = workspace_.scratch_file();
  ContainerWriter writer(file);
  write_index(writer, progress, with_levels);
  writer.seal();
  return file;
}

void Source::make_index(const std::string& path, Progress& progress) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored)) {
    throw UsageError(fmt::format("{} is not a file. Name a file for the index, as in -o run.rsight.", path));
  }
  if (is_index() && job_.test_format)
    throw UsageError("a fabric test cannot be added to an index. Name it beside the index, or index the trace again.");
  Team& team = *workspace_.team;
  if (is_index()) team.disband();
  PendingFile pending(path, path, team);
  if (is_index()) {
    const File original = *find_index();
    const Container container(original);
    pending.file().write_at(0, container.checked_whole());
  } else {
    ContainerWriter writer(pending.file(), team);
    write_index(writer, progress, true);
    writer.seal();
  }
  pending.commit();
}

}  // namespace ranksight
