#include "read/paraver/paraver.hpp"

#include <fmt/format.h>

#include <filesystem>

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

// The .pcf and .row files of the same stem, where they exist.
std::vector<std::string> label_files(const Input& input) {
  std::filesystem::path path = input.path();
  if (path.extension() == ".gz") path.replace_extension();
  std::vector<std::string> found;
  for (const char* extension : {".pcf", ".pcf.gz", ".row", ".row.gz"}) {
    const std::string candidate = std::filesystem::path(path).replace_extension(extension);
    if (std::error_code ignored; !input.is_pipe() && std::filesystem::is_regular_file(candidate, ignored))
      found.push_back(candidate);
  }
  return found;
}

class TraceShard final : public ShardParser {
 public:
  explicit TraceShard(TraceBuilder& builder) : builder_(builder) {}

  void parse(std::string_view text) override { records_.parse(text); }
  void stitch() override { builder_.add(records_); }

 private:
  TraceBuilder& builder_;
  Records records_;
};

class JobFiles {
 public:
  explicit JobFiles(Reading& reading) : reading_(reading) {}

  // Of two files with labels of one kind, the first counts.
  void add(const Input& input) {
    const Part part = part_of(input.stream()->peek(Input::head_size));
    if (part == Part::trace && trace_) {
      throw Error(fmt::format("{} and {} are traces of two runs. Name one of them.", trace_->name(), input.name()));
    }
    if (part == Part::trace) trace_ = input;
    if (part == Part::pcf && !std::exchange(has_pcf_, true)) labels_.read_pcf(mapped(input).bytes());
    if (part == Part::row && !std::exchange(has_row_, true)) labels_.read_row(mapped(input).bytes());
  }

  void read(const Input& any_input) {
    if (!trace_) {
      throw Error(
          fmt::format("{}: it only holds the labels of a Paraver trace. Name the .prv file.", any_input.name()));
    }
    for (const std::string& path : label_files(*trace_)) add(Input(path));
    if (!has_pcf_) reading_.trace.diagnostics.note(no_labels);
    TraceBuilder builder(*trace_, labels_, reading_);
    read_line_shards(*trace_, reading_, [&] { return std::make_unique<TraceShard>(builder); });
    builder.finish();
  }

 private:
  MappedFile mapped(const Input& input) {
    return MappedFile(input.seekable(reading_.workspace, reading_.trace.diagnostics));
  }

  Reading& reading_;
  std::optional<Input> trace_;
  Labels labels_;
  bool has_pcf_ = false;
  bool has_row_ = false;
};

void read_job(std::span<const Input> inputs, Reading& reading) {
  JobFiles files(reading);
  for (const Input& input : inputs) files.add(input);
  files.read(inputs.front());
}

}  // namespace

const Format format{"paraver", [](const Input& input) { return part_of(input.head()) != Part::none; }, read_job,
                    label_files};

}  // namespace ranksight::paraver
