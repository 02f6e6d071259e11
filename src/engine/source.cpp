#include "engine/source.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.hpp"
#include "base/units.hpp"
#include "base/unpack.hpp"
#include "formats/formats.hpp"
#include "model/recorded.hpp"
#include "store/index_writer.hpp"
#include "team/shared_pending_file.hpp"

namespace ranksight {
namespace {

constexpr std::string_view index_format = "ranksight index";
constexpr std::string_view made_here_tag = "HERE";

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

// Its errors cite files as the user named them.
template <class Work>
auto citing_as_named(const InputPaths& paths, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (const std::string text = paths.as_named(error.what()); text != error.what()) throw Error(text);
    throw;
  }
}

void check_that_all_see(const Job& job, Team& team) {
  std::size_t leaders_count = job.inputs.size();
  team.broadcast(leaders_count);
  if (job.inputs.size() != leaders_count) {
    throw Error(
        fmt::format("process {} finds {} of the input, but process 0 finds {}. Put it where every node sees all of it.",
                    team.index(), counted(job.inputs.size(), "file"), leaders_count));
  }
}

// Every way to name the files then gives the same job. Only the runs of a fabric test keep the user's order.
void use_real_paths(Job& job, InputPaths& paths) {
  for (std::vector<Input>* const inputs : {&job.inputs, &job.tests}) {
    for (Input& input : *inputs) {
      if (!input.is_pipe()) input.set_path(paths.real_path(input.path()));
    }
  }
  for (PassedOver& file : job.passed_over) file.path = paths.real_path(file.path);
  const auto is_before = [&](const std::string& one, const std::string& other) {
    if (paths.archives().empty()) return natural_less(one, other);
    return natural_less(paths.lasting(one), paths.lasting(other));
  };
  if (job.format->name != fabric_format) std::ranges::stable_sort(job.inputs, is_before, &Input::path);
  std::ranges::stable_sort(job.passed_over, is_before, &PassedOver::path);
}

// To a command that needs the details, such an entry is stale, and so is replaced.
CacheKey without_details(CacheKey key) {
  key.state = ~key.state;
  return key;
}

class WithoutDetails final : public Consumer {
 public:
  explicit WithoutDetails(Consumer& inner) : inner_(inner) {}

  Needs needs() const override {
    Needs needs = inner_.needs();
    needs.annotations = false;
    return needs;
  }
  Sink& local() override { return inner_.local(); }

 private:
  Consumer& inner_;
};

}  // namespace

Source::Source(const RunRequest& request, bool needs_details)
    : workspace_(request.workspace), needs_details_(needs_details), arguments_(request.inputs) {
  Team& team = team_of(workspace_);
  const bool has_stream = team.any(std::ranges::any_of(arguments_, is_stream));
  if (has_stream) team.disband();  // a pipe has one reader
  if (!has_stream && find_entry_of_archives()) return;
  find_files();
  if (is_index() || has_stream || std::ranges::any_of(job_.inputs, &Input::is_pipe) ||
      std::ranges::any_of(job_.tests, &Input::is_pipe))
    return;
  const auto may_grow = [&](const Input& input) {
    return !input_paths_.is_unpacked(input.path()) && job_.format->may_grow(input);
  };
  if (job_.format->may_grow && team.any(std::ranges::any_of(job_.inputs, may_grow))) {
    team.disband();  // processes would see it in different states
    return;
  }
  // A file that was passed over counts too, since the entry's warnings tell of it.
  std::vector<std::string> files = files_;
  for (const PassedOver& file : job_.passed_over) {
    if (!input_paths_.is_unpacked(file.path)) files.push_back(file.path);
  }
  take_key(files);
}

std::optional<File> Source::find_entry() const {
  if (!key_) return std::nullopt;
  std::optional<File> entry = Cache(workspace_).find(*key_);
  return entry || needs_details_ ? std::move(entry) : Cache(workspace_).find(without_details(*key_));
}

bool Source::find_entry_of_archives() {
  const auto add_if_archive = [&](const std::string& argument) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(argument, ignored)) return false;
    const Input input(argument);
    return is_packed_folder(input) && !input_paths_.add_archive(input).empty();
  };
  if (team_of(workspace_).any(!std::ranges::all_of(arguments_, add_if_archive))) return false;
  team_of(workspace_).disband();  // as for unpacking, which may yet be needed
  files_ = input_paths_.archives();
  take_key(files_);
  entry_ = find_entry();
  if (!entry_) key_.reset();
  return entry_.has_value();
}

void Source::find_files() {
  Team& team = team_of(workspace_);
  const auto unpack = [&](const Input& archive) {
    team.disband();  // the unpacked files are one process's own
    return input_paths_.unpack(archive, workspace_);
  };
  citing_as_named(input_paths_, [&] {
    job_ = find_job(arguments_, formats_and_index(), unpack);
    check_that_all_see(job_, team);
    use_real_paths(job_, input_paths_);
    if (is_index() && job_.inputs.size() > 1) {
      throw Error(fmt::format("{} and {} are both indexes, and each is a whole run. Name one.", job_.inputs[0].name(),
                              job_.inputs[1].name()));
    }
    list_files();
    if (job_.format->is_read_alone && team.any(job_.format->is_read_alone(job_.inputs.front()))) team.disband();
  });
}

void Source::list_files() {
  files_ = input_paths_.archives();
  for (const Input& input : job_.inputs) files_.push_back(input.path());
  for (const Input& input : job_.tests) files_.push_back(input.path());
  // Every file of one job has the same companions, or none.
  if (job_.format->companions)
    std::ranges::move(job_.format->companions(job_.inputs.front()), std::back_inserter(files_));
  std::erase_if(files_, [&](const std::string& path) { return input_paths_.is_unpacked(path); });
}

void Source::take_key(std::span<const std::string> files) {
  std::vector<std::string> named;
  for (const std::string& argument : std::span(arguments_).first(std::min<std::size_t>(arguments_.size(), 3)))
    named.push_back(std::filesystem::absolute(argument).lexically_normal());
  key_ = CacheKey::of_files(files, joined(named, " "));
  team_of(workspace_).broadcast(*key_);
}

bool Source::is_index() const { return job_.format != nullptr && job_.format->name == index_format; }

bool Source::is_made_here(const Index& index) const {
  return is_made_here_ || (is_cached() && index.container().section(made_here_tag));
}

std::vector<Warning> Source::warnings(const Trace& trace) const {
  Diagnostics all;
  if (is_index()) job_.note_passed_over(all);
  if (key_) all.merge(trace.diagnostics);
  all.reword([&](std::string_view text) { return input_paths_.as_named(text); });
  if (!key_) all.merge(trace.diagnostics);
  return all.warnings();
}

// What is not cached is a pipe, an index, whose mapping is watched, or the recording of a job that still runs.
std::vector<std::string> Source::paths_to_watch() const {
  return is_cached() && team_of(workspace_).leads() ? paths() : std::vector<std::string>();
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
  return read(trace, consumer, progress, key_ ? Citing::lasting : Citing::as_named);
}

IdMap Source::read(Trace& trace, Consumer& consumer, Progress& progress, Citing citing) const {
  if (!is_shared_out() && !team_of(workspace_).leads()) return {};
  const Workspace workspace = is_shared_out() ? workspace_ : workspace_.without_team();
  Reading reading{trace, consumer, workspace, progress};
  IdMap to_leader = citing_as_named(input_paths_, [&] { return job_.read(reading); });
  trace.diagnostics.reword([&](std::string_view text) {
    return citing == Citing::lasting ? input_paths_.lasting(text) : input_paths_.as_named(text);
  });
  return to_leader;
}

SharedFabric Source::fabric_beside_index(Diagnostics& diagnostics, Progress& progress) const {
  if (!is_index() || !job_.test_format) return nullptr;
  Trace trace;
  Consumers nobody({});
  Reading reading{trace, nobody, workspace_, progress};
  citing_as_named(input_paths_, [&] { job_.test_format->read(job_.tests, reading); });
  trace.diagnostics.reword([&](std::string_view text) { return input_paths_.as_named(text); });
  for (const Warning& warning : trace.diagnostics.warnings()) diagnostics.add(warning);
  return trace.fabric;
}

std::optional<File> Source::find_index() {
  if (entry_) return std::exchange(entry_, std::nullopt);
  if (key_) return find_entry();
  if (!is_index()) return std::nullopt;
  const Input& input = job_.inputs.front();
  Diagnostics ignored;  // an index that is cut short is refused anyway
  const File file = citing_as_named(input_paths_, [&] { return input.seekable(workspace_, ignored); });
  return File(::dup(file.descriptor()), input_paths_.as_named(input.name()));
}

void Source::write_index(ContainerWriter& writer, Progress& progress, bool with_levels, Citing citing) {
  std::vector<FileState> consulted;
  const auto read_all = [&](Trace& trace, Consumer& consumer) {
    WithoutDetails lean(consumer);
    read(trace, leaves_out_details() ? lean : consumer, progress, citing);
    consulted = trace.consulted;
    is_made_here_ = trace.recorded && trace.recorded->is_made_here;
  };
  graph_ = ranksight::write_index(read_all, workspace_, progress, writer, with_levels);
  if (citing == Citing::lasting) Cache::note_consulted(consulted, writer);
  input_paths_.release();
}

File Source::make_index(Progress& progress, bool with_levels) {
  if (!job_.format) find_files();
  if (key_) {
    return Cache(workspace_).add(leaves_out_details() ? without_details(*key_) : *key_, [&](ContainerWriter& writer) {
      write_index(writer, progress, with_levels, Citing::lasting);
      if (is_made_here_) writer.add_section(made_here_tag, "1");
    });
  }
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
  if (!job_.format) find_files();
  if (is_index() && job_.test_format)
    throw UsageError("a fabric test cannot be added to an index. Name it beside the index, or index the trace again.");
  Team& team = team_of(workspace_);
  if (is_index()) team.disband();
  SharedPendingFile pending(path, path, team);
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
