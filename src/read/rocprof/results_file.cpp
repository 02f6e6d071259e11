#include "read/rocprof/results_file.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "read/flaws.hpp"
#include "read/rocprof/json_stream.hpp"
#include "read/rocprof/parser.hpp"
#include "read/rocprof/process_writer.hpp"

namespace ranksight::rocprof {
namespace {

constexpr auto sections = std::to_array<std::pair<std::string_view, Section>>({
    {"kernel_dispatch", Section::kernel},
    {"memory_copy", Section::copy},
    {"marker_api", Section::marker},
    {"hip_api", Section::hip},
    {"hsa_api", Section::hsa},
    {"rccl_api", Section::library},
    {"rocdecode_api", Section::library},
    {"rocjpeg_api", Section::library},
});

// Calls `visit` at the value of one key of an object, and skips the others.
void at_member(JsonStream& json, std::string_view wanted, const std::function<void()>& visit) {
  json.each_member([&](const std::string& key) { key == wanted ? visit() : json.skip_value(); });
}

std::optional<Time> take_time(JsonStream& json) {
  const std::optional<Time> time = parse_integer<Time>(json.take_value());
  return time > 0 && is_valid_time(*time) ? time : std::nullopt;
}

void read_metadata(JsonStream& json, Parser& parser, Metadata& metadata) {
  json.each_member([&](const std::string& key) {
    if (key == "node") {
      at_member(json, "hostname", [&] { metadata.host = parser.text(json.take_value()).value_or(""); });
    } else if (key == "pid") {
      metadata.pid = parse_integer<std::uint32_t>(json.take_value()).value_or(0);
    } else if (key == "init_time") {
      metadata.began = take_time(json);
    } else if (key == "fini_time") {
      metadata.ended = take_time(json);
    } else {
      json.skip_value();
    }
  });
}

// Where the comma is before what looks like the last record that starts in `text`; 0 if there is none.
std::size_t guess_last_comma(std::string_view text) {
  for (std::size_t key = text.rfind("\"size\""); key != std::string_view::npos && key > 0;
       key = text.rfind("\"size\"", key - 1)) {
    const std::size_t brace = text.find_last_not_of(" \t\r\n", key - 1);
    if (brace == std::string_view::npos || brace == 0 || text[brace] != '{') continue;
    const std::size_t comma = text.find_last_not_of(" \t\r\n", brace - 1);
    if (comma != std::string_view::npos && text[comma] == ',') return comma;
  }
  return 0;
}

class ResultsReader {
 public:
  ResultsReader(gpu_job::ProfiledFile& file, std::uint64_t number, Time shift, Reading& reading, LaneSorter& sorter)
      : file_(file),
        number_(number),
        shift_(shift),
        reading_(reading),
        stream_(file.input->stream()),
        json_([this](std::span<char> into) { return read_piece(into); }, reading.shard_bytes / 4),
        feed_(reading, sorter, file) {}

  void read() {
    try {
      if (stream_->peek(3) == "\xEF\xBB\xBF") json_.advance(json_.peek().first(3).size());
      while (!json_.is_at_end()) at_member(json_, root_key, [&] { json_.each_element([&] { read_process(); }); });
    } catch (const BrokenJson&) {
      reading_.trace.diagnostics.note(flaws::cut_file, place());
    }
    file_.input->report_damage(*stream_, reading_.trace.diagnostics);
    feed_.flush();
  }

 private:
  std::size_t read_piece(std::span<char> into) {
    const std::size_t size = stream_->read(into);
    const std::uint64_t stored = std::max(counted_, stream_->stored_position());
    reading_.progress.advance(stored - std::exchange(counted_, stored));
    return size;
  }

  Place place() const {
    return {number_, json_.position(), fmt::format("{}, near byte {}", file_.input->name(), json_.position())};
  }

  void read_process() {
    gpu_job::Process& process = file_.processes[file_.processes.size()];
    Metadata metadata;
    Tables tables;
    ProcessWriter writer(reading_, feed_, process, tables, shift_);
    std::set<std::string_view> awaited = {"agents", "strings", "kernel_symbols"};
    const auto write = [&] {
      process.pid = static_cast<std::int64_t>(metadata.pid);
      process.host = metadata.host;
      for (const std::optional<Time>& time : {metadata.began, metadata.ended}) {
        if (time && is_valid_time(Int128{*time} + shift_)) file_.session.cover(*time + shift_);
      }
      if (const std::uint64_t damaged = writer.finish(); damaged > 0) {
        reading_.trace.diagnostics.note(flaws::damaged_record, {number_, json_.position(), file_.input->name()},
                                        damaged);
      }
    };
    try {
      json_.each_member([&](const std::string& key) {
        read_part(key, metadata, tables, writer);
        if (awaited.erase(key) > 0 && awaited.empty()) writer.use_tables();
      });
    } catch (const BrokenJson&) {
      write();
      throw;
    }
    write();
  }

  void read_part(const std::string& key, Metadata& metadata, Tables& tables, ProcessWriter& writer) {
    if (key == "metadata") {
      read_metadata(json_, parser_, metadata);
    } else if (key == "agents") {
      read_list([&](std::string_view text) { return parser_.add_agent(text, tables); });
    } else if (key == "kernel_symbols") {
      read_list([&](std::string_view text) { return parser_.add_kernel(text, tables); });
    } else if (key == "strings") {
      json_.each_member([&](const std::string& name) { read_strings(name, tables); });
    } else if (key == "buffer_records") {
      json_.each_member([&](const std::string& name) { read_records(name, writer); });
    } else {
      json_.skip_value();
    }
  }

  void read_strings(const std::string& key, Tables& tables) {
    if (key == "buffer_records") {
      read_list([&](std::string_view text) { return parser_.add_operations(text, tables); });
    } else if (key == "marker_api") {
      read_list([&](std::string_view text) { return parser_.add_message(text, tables, reading_.trace.functions); });
    } else {
      json_.skip_value();
    }
  }

  template <class Add>
  void read_list(Add add) {
    json_.each_element([&] {
      if (!add(json_.take_value())) reading_.trace.diagnostics.note(flaws::damaged_record, place());
    });
  }

  void read_records(const std::string& key, ProcessWriter& writer) {
    const auto* const section = std::ranges::find(sections, key, [](const auto& one) { return one.first; });
    if (section == sections.end()) {
      json_.skip_value();
      return;
    }
    json_.each_element([&] {
      if (!take_many_records() && !parser_.add_record(json_.take_value(), records_))
        reading_.trace.diagnostics.note(flaws::damaged_record, place());
      writer.add(section->second, records_);
      records_.clear();
    });
  }

  // Parses the next piece as an array. That fails if the guess was wrong, a record is damaged or the real array ends
  // earlier, and then the piece is taken a record at a time.
  bool take_many_records() {
    if (json_.position() < next_guess_) return false;
    const std::span<char> piece = json_.peek();
    const std::size_t size = guess_last_comma({piece.data(), piece.size()});
    next_guess_ = json_.position() + (size > 0 ? size : piece.size());
    if (size == 0) return false;
    char* const array = piece.data() - 1;
    array[0] = '[';
    piece[size] = ']';
    const bool is_parsed = parser_.add_records({array, size + 2}, records_);
    piece[size] = ',';
    if (is_parsed) json_.advance(size);
    return is_parsed;
  }

  gpu_job::ProfiledFile& file_;
  std::uint64_t number_;
  Time shift_;
  Reading& reading_;
  std::shared_ptr<ByteStream> stream_;
  std::uint64_t counted_ = 0;
  JsonStream json_;
  Parser parser_;
  gpu_job::Feed feed_;
  std::vector<GpuRecord> records_;
  std::uint64_t next_guess_ = 0;
};

}  // namespace

Metadata peek_at_metadata(const Input& input) {
  const std::shared_ptr<ByteStream> stream = input.stream();
  std::string_view head = without_byte_order_mark(stream->peek(Input::head_size));
  const auto read_head = [&](std::span<char> into) {
    const std::size_t size = head.copy(into.data(), into.size());
    head.remove_prefix(size);
    return size;
  };
  JsonStream json(read_head, Input::head_size);
  Parser parser;
  Metadata metadata;
  try {
    at_member(json, root_key, [&] {
      json.each_element([&] {
        at_member(json, "metadata", [&] { read_metadata(json, parser, metadata); });
        throw BrokenJson();
      });
    });
  } catch (const BrokenJson&) {  // NOLINT(bugprone-empty-catch): the head or the first process has ended
  }
  return metadata;
}

void read_results(gpu_job::ProfiledFile& file, std::uint64_t number, Time shift, Reading& reading, LaneSorter& sorter) {
  ResultsReader(file, number, shift, reading, sorter).read();
}

}  // namespace ranksight::rocprof
