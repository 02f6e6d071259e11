// The two encodings hold the same dictionary, so one walk reads both.
#include "read/flight_recorder/dump.hpp"

#include <simdjson.h>

#include "base/text.hpp"
#include "read/flight_recorder/pickle.hpp"

namespace ranksight::flight_recorder {
namespace {

constexpr std::uint64_t memory_per_json_byte = 5;

// Answers as a Pickle::Value does.
class JsonValue {
 public:
  explicit JsonValue(simdjson::dom::element element) : element_(element) {}

  std::optional<std::int64_t> integer() const {
    if (element_.is_bool()) return element_.get_bool().value_unsafe() ? 1 : 0;
    return as<std::int64_t>();
  }
  std::optional<double> real() const { return as<double>(); }
  std::string_view text() const { return as<std::string_view>().value_or(std::string_view()); }

  template <class Visit>
  void for_each_item(Visit visit) const {
    if (const auto items = as<simdjson::dom::array>()) {
      for (const simdjson::dom::element item : *items) visit(JsonValue(item));
    }
  }

  template <class Visit>
  void for_each_field(Visit visit) const {
    if (const auto fields = as<simdjson::dom::object>()) {
      for (const auto [key, value] : *fields) visit(key, JsonValue(value));
    }
  }

 private:
  template <class Kind>
  std::optional<Kind> as() const {
    Kind value{};
    return element_.get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
  }

  simdjson::dom::element element_;
};

// JSON dumps put some numbers in quotes.
std::int64_t number_in(const auto& value) {
  if (const std::optional<std::int64_t> number = value.integer()) return *number;
  return parse_integer<std::int64_t>(value.text()).value_or(-1);
}

std::uint64_t elements_in(const auto& tensors) {
  std::uint64_t total = 0;
  tensors.for_each_item([&](const auto& shape) {
    std::uint64_t elements = 1;
    shape.for_each_item([&](const auto& size) { elements *= static_cast<std::uint64_t>(size.integer().value_or(0)); });
    total += elements;
  });
  return total;
}

enum class Authorship : std::uint8_t { pytorch, library, user };

Authorship authorship_of(std::string_view file) {
  if (!file.ends_with(".py") || contains(file, "-packages/torch/") || contains(file, "torch/distributed/"))
    return Authorship::pytorch;
  return contains(file, "-packages/") || contains(file, "/lib/python") ? Authorship::library : Authorship::user;
}

// Frames come innermost first.
SourceFrame users_frame(const auto& frames) {
  SourceFrame best;
  Authorship best_author = Authorship::pytorch;
  frames.for_each_item([&](const auto& fields) {
    if (best_author == Authorship::user) return;
    SourceFrame frame;
    fields.for_each_field([&](std::string_view key, const auto& value) {
      if (key == "filename") frame.file = value.text();
      if (key == "name") frame.function = value.text();
      if (key == "line") frame.line = std::max<std::int64_t>(0, number_in(value));
    });
    if (const Authorship author = authorship_of(frame.file); author > best_author) {
      best = frame;
      best_author = author;
    }
  });
  return best;
}

void read_group_of_entry(const auto& value, Entry& entry) {
  entry.group = value.text();
  int position = 0;
  value.for_each_item([&](const auto& part) { (position++ == 0 ? entry.group : entry.group_purpose) = part.text(); });
}

void read_field_of_entry(std::string_view key, const auto& value, Entry& entry) {
  if (key == "profiling_name") {
    entry.name = value.text();
  } else if (key == "process_group") {
    read_group_of_entry(value, entry);
  } else if (key == "record_id") {
    entry.record = number_in(value);
  } else if (key == "pg_id") {
    entry.group_slot = number_in(value);
  } else if (key == "collective_seq_id" || key == "seq_id") {
    entry.sequence = number_in(value);
  } else if (key == "p2p_seq_id") {
    entry.message_sequence = number_in(value);
  } else if (key == "time_created_ns") {
    entry.created = number_in(value);
  } else if (key == "time_discovered_started_ns" || key == "time_discovered_completed_ns") {
    entry.seen = std::max(entry.seen, number_in(value));
  } else if (key == "duration_ms") {
    entry.duration_ms = value.real().value_or(-1);
  } else if (key == "timeout_ms") {
    entry.timeout_ms = number_in(value);
  } else if (key == "state") {
    entry.is_completed = value.text() == "completed";
  } else if (key == "retired") {
    entry.is_retired = number_in(value) > 0;
  } else if (key == "input_sizes") {
    entry.elements = elements_in(value);
  } else if (key == "input_dtypes") {
    value.for_each_item([&](const auto& type) { entry.type = entry.type.empty() ? type.text() : entry.type; });
  } else if (key == "frames") {
    entry.frame = users_frame(value);
  }
}

ListedGroup listed_group(std::string_view name, const auto& fields) {
  ListedGroup group{name};
  fields.for_each_field([&](std::string_view key, const auto& value) {
    if (key == "ranks") group.ranks = value.text();
  });
  return group;
}

GroupStatus group_status(std::string_view slot, const auto& fields) {
  GroupStatus status{parse_integer<std::int64_t>(slot).value_or(-1)};
  fields.for_each_field([&](std::string_view key, const auto& value) {
    if (key == "last_enqueued_collective") status.enqueued = number_in(value);
    if (key == "last_completed_collective") status.completed = number_in(value);
  });
  return status;
}

[[gnu::flatten]] void read_dump(const auto& root, std::uint64_t memory, Dump& dump) {
  bool is_dump = false;
  const auto add_entry = [&](const auto& fields) {
    if (4 * dump.entries.size() * sizeof(Entry) > memory) throw std::length_error("entries");
    Entry& entry = dump.entries.emplace_back();
    fields.for_each_field([&](std::string_view key, const auto& value) { read_field_of_entry(key, value, entry); });
  };
  root.for_each_field([&](std::string_view key, const auto& value) {
    is_dump = is_dump || key == "entries" || key == "pg_config";
    if (key == "entries") value.for_each_item(add_entry);
    if (key == "pg_config")
      value.for_each_field([&](auto name, const auto& one) { dump.groups.push_back(listed_group(name, one)); });
    if (key == "pg_status")
      value.for_each_field([&](auto slot, const auto& one) { dump.statuses.push_back(group_status(slot, one)); });
  });
  if (!is_dump) throw Malformed("it is not the dictionary of one rank");
}

}  // namespace

struct DumpParser::Json {
  simdjson::dom::parser parser;
};

DumpParser::DumpParser() : json_(std::make_unique<Json>()) {}
DumpParser::~DumpParser() = default;

const Dump& DumpParser::parse(std::string_view bytes, std::uint64_t memory) {
  dump_.entries.clear();
  dump_.groups.clear();
  dump_.statuses.clear();
  if (is_pickle(bytes)) {
    read_dump(Pickle(bytes, memory).root(), memory, dump_);
    return dump_;
  }
  static_assert(padding >= simdjson::SIMDJSON_PADDING);
  if (bytes.size() * memory_per_json_byte > memory) throw std::length_error("JSON");
  simdjson::dom::element root;
  if (json_->parser.parse(bytes.data(), bytes.size(), false).get(root) != simdjson::SUCCESS)
    throw Malformed("it is cut short, or is not valid JSON");
  read_dump(JsonValue(root), memory, dump_);
  return dump_;
}

}  // namespace ranksight::flight_recorder
