#include "read/paraver/paraver.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "read/paraver/trace_builder.hpp"
#include "read/shards.hpp"

namespace ranksight::paraver {
namespace {

constexpr Flaw no_labels{
    "no_labels", "",
    "there is no .pcf file beside the trace, so states have Paraver's standard names and MPI calls none"};

enum class Part { none, trace, pcf, row };

Part part_of(std::string_view head) {
  if (std::ranges::any_of(split(without_byte_order_mark(head.substr(0, 4096)), '\n'), starts_header))
    return Part::trace;
  if (looks_like_pcf(head)) return Part::pcf;
  return looks_like_row(head) ? Part::row : Part::none;
}

std::filesystem::path stem_of(const Input& input) {
  return std::filesystem::path(without_compression_suffix(input.path())).replace_extension();
}

// The .pcf and .row files of the same stem, where they exist.
std::vector<std::string> label_files(const Input& input) {
  std::vector<std::string> found;
  const auto add = [&](const std::string& path) {
    if (std::error_code ignored; !input.is_pipe() && std::filesystem::is_regular_file(path, ignored))
      found.push_back(path);
  };
  for (const char* extension : {".pcf", ".row"}) {
    const std::string plain = stem_of(input).string() + extension;
    add(plain);
    for (const std::string_view suffix : compression_suffixes) add(plain + std::string(suffix));
  }
  return found;
}

class TraceShard final : public SharedShardParser {
 public:
  TraceShard(TraceBuilder& builder, const Readers& readers) : builder_(builder), readers_(readers) {}

  void parse(std::string_view text) override { records_.parse(text); }
  void write_parts(std::span<std::string> parts) override { records_.write_parts(parts, readers_.index()); }
  void adopt(std::string_view part) override { records_.adopt(part); }
  void stitch() override { builder_.add(records_); }

 private:
  TraceBuilder& builder_;
  const Readers& readers_;
  Records records_;
};

class JobFiles {
 public:
  explicit JobFiles(std::span<const Input> inputs) {
    for (const Input& input : inputs) add(input);
    const std::vector<Input>& traces = files_[Part::trace];
    if (traces.empty()) {
      throw Error(
          fmt::format("{}: it only holds the labels of a Paraver trace. Name the .prv file.", inputs.front().name()));
    }
    if (traces.size() > 1) {
      throw Error(
          fmt::format("{} and {} are traces of two runs. Name one of them.", traces[0].name(), traces[1].name()));
    }
    given_ = files_;
    for (const std::string& path : label_files(trace())) add(Input(path));
  }

  const Input& trace() const { return files_.at(Part::trace).front(); }

  // The one that was given, else the one that is named after the trace. Null if there is none.
  const Input* labels(Part part) {
    const std::vector<Input>& given = given_[part];
    const std::vector<Input>& all = files_[part];
    if (given.size() == 1) return given.data();
    const auto own = std::ranges::find(all, stem_of(trace()), stem_of);
    if (own != all.end()) return &*own;
    if (given.empty()) return nullptr;
    throw Error(fmt::format("{} and {} may both be the labels of {}. Name the files of one run.", given[0].name(),
                            given[1].name(), trace().name()));
  }

 private:
  void add(const Input& input) { files_[part_of(input.stream()->peek(Input::head_size))].push_back(input); }

  std::map<Part, std::vector<Input>> given_;
  std::map<Part, std::vector<Input>> files_;  // with those beside the trace
};

void read_job(std::span<const Input> inputs, Reading& reading) {
  JobFiles files(inputs);
  Diagnostics& diagnostics = reading.trace.diagnostics;
  Labels labels;
  if (const Input* const pcf = files.labels(Part::pcf)) {
    labels.read_pcf(MappedFile(pcf->seekable(reading.workspace, diagnostics)).bytes());
  } else {
    diagnostics.note(no_labels);
  }
  if (const Input* const row = files.labels(Part::row))
    labels.read_row(MappedFile(row->seekable(reading.workspace, diagnostics)).bytes());
  const Readers readers = Readers::all(reading.workspace);
  TraceBuilder builder(files.trace(), labels, reading, readers);
  {
    const OwnShare noting(reading);
    read_line_shards(files.trace(), reading, readers, [&] { return std::make_unique<TraceShard>(builder, readers); });
  }
  builder.finish();
}

}  // namespace

const Format format{.name = "paraver",
                    .recognises = [](const Input& input) { return part_of(input.head()) != Part::none; },
                    .read = read_job,
                    .companions = label_files,
                    .is_shared_out = true};

}  // namespace ranksight::paraver
