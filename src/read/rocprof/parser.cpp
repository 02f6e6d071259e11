#include "read/rocprof/parser.hpp"

#include <simdjson.h>

#include "read/rocprof/json_stream.hpp"
#include "read/secrets.hpp"

namespace ranksight::rocprof {
namespace {

namespace json = simdjson::ondemand;

static_assert(JsonStream::padding >= simdjson::SIMDJSON_PADDING);

constexpr std::uint64_t gpu_agent_type = 2;

// Fields are taken in their order, since a search out of order trusts the text to be well formed.
// The padding lets a whole key be compared at once.
template <std::size_t Size>
bool is_key(const char* key, const char (&wanted)[Size]) {  // NOLINT(modernize-avoid-c-arrays): a literal
  return std::memcmp(key, wanted, Size - 1) == 0 && key[Size - 1] == '"';
}

std::uint64_t handle_of(json::value id) { return id.find_field("handle").get_uint64(); }

// 0 if the product is absurd.
std::uint64_t volume_of(json::object extent) {
  std::uint64_t volume = 1;
  for (json::field side : extent) {
    if (__builtin_mul_overflow(volume, std::uint64_t{side.value().get_uint64()}, &volume)) volume = 0;
  }
  return volume;
}

void read_dispatch(json::object dispatch, GpuRecord& record) {
  for (json::field field : dispatch) {
    const char* const key = field.key().raw();
    if (is_key(key, "agent_id")) {
      record.agent = handle_of(field.value());
    } else if (is_key(key, "queue_id")) {
      record.queue = handle_of(field.value());
    } else if (is_key(key, "kernel_id")) {
      record.kernel = field.value().get_uint64();
    } else if (is_key(key, "grid_size")) {
      record.size = volume_of(field.value().get_object());  // it counts threads, not blocks
    }
  }
}

GpuRecord read_record(json::object object) {
  GpuRecord record;
  for (json::field field : object) {
    const char* const key = field.key().raw();
    if (is_key(key, "kind")) {
      record.kind = field.value().get_uint64();
    } else if (is_key(key, "operation")) {
      record.operation = field.value().get_uint64();
    } else if (is_key(key, "thread_id")) {
      record.thread = field.value().get_uint64();
    } else if (is_key(key, "correlation_id")) {
      record.correlation = field.value().find_field("internal").get_uint64();
    } else if (is_key(key, "start_timestamp")) {
      record.begin = field.value().get_uint64();
    } else if (is_key(key, "end_timestamp")) {
      record.end = field.value().get_uint64();
    } else if (is_key(key, "dispatch_info")) {
      read_dispatch(field.value().get_object(), record);
    } else if (is_key(key, "stream_id")) {
      record.stream = handle_of(field.value());
    } else if (is_key(key, "dst_agent_id")) {
      record.agent = handle_of(field.value());
    } else if (is_key(key, "src_agent_id")) {
      record.source = handle_of(field.value());
    } else if (is_key(key, "bytes")) {
      record.size = field.value().get_uint64();
    }
  }
  return record;
}

}  // namespace

struct Parser::State {
  json::parser parser;
  TextMap<FunctionId> messages;
};

Parser::Parser() : state_(std::make_unique<State>()) {}
Parser::~Parser() = default;

template <class Read>
bool Parser::parse(std::string_view json, Read read) {
  try {
    json::document document = state_->parser.iterate(json.data(), json.size(), json.size() + JsonStream::padding);
    read(document);
    return true;
  } catch (const simdjson::simdjson_error&) {
    return false;
  }
}

std::optional<std::string> Parser::text(std::string_view json) {
  std::optional<std::string> found;
  parse(json, [&](json::document& document) { found = std::string_view(document.get_string()); });
  return found;
}

bool Parser::add_record(std::string_view json, std::vector<GpuRecord>& records) {
  return parse(json, [&](json::document& document) { records.push_back(read_record(document.get_object())); });
}

bool Parser::add_records(std::string_view json, std::vector<GpuRecord>& records) {
  const std::size_t before = records.size();
  bool is_all = false;
  parse(json, [&](json::document& document) {
    for (auto element : document.get_array()) records.push_back(read_record(element.get_object()));
    is_all = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  });
  if (!is_all) records.resize(before);
  return is_all;
}

bool Parser::add_agent(std::string_view json, Tables& tables) {
  return parse(json, [&](json::document& document) {
    std::optional<std::uint64_t> handle;
    bool is_gpu = false;
    std::int64_t index = tables.gpu_count;
    for (json::field field : document.get_object()) {
      const char* const key = field.key().raw();
      if (is_key(key, "id")) handle = handle_of(field.value());
      if (is_key(key, "type")) is_gpu = std::uint64_t{field.value().get_uint64()} == gpu_agent_type;
      if (is_key(key, "gpu_index")) index = field.value().get_int64();
    }
    if (!handle) throw simdjson::simdjson_error(simdjson::NO_SUCH_FIELD);
    tables.gpus[*handle] = is_gpu ? std::optional(static_cast<std::int32_t>(index)) : std::nullopt;
    tables.gpu_count += is_gpu ? 1 : 0;
  });
}

bool Parser::add_kernel(std::string_view json, Tables& tables) {
  return parse(json, [&](json::document& document) {
    std::uint64_t id = 0;
    std::string_view symbol;
    std::string_view formatted;
    for (json::field field : document.get_object()) {
      const char* const key = field.key().raw();
      if (is_key(key, "kernel_id")) id = field.value().get_uint64();
      if (is_key(key, "kernel_name")) symbol = field.value().get_string();
      if (is_key(key, "formatted_kernel_name")) formatted = field.value().get_string();
    }
    std::string_view name = formatted.empty() ? symbol : formatted;
    if (name.ends_with(".kd")) name.remove_suffix(3);
    if (!name.empty()) tables.kernels[id] = name;
  });
}

bool Parser::add_operations(std::string_view json, Tables& tables) {
  std::vector<std::string>& names = tables.operations.emplace_back();
  return parse(json, [&](json::document& document) {
    for (auto name : document.find_field("operations").get_array())
      names.emplace_back(std::string_view(name.get_string()));
  });
}

bool Parser::add_message(std::string_view json, Tables& tables, FunctionTable& functions) {
  return parse(json, [&](json::document& document) {
    std::optional<std::uint64_t> correlation;
    std::string_view text;
    for (json::field field : document.get_object()) {
      const char* const key = field.key().raw();
      if (is_key(key, "key")) correlation = std::uint64_t{field.value().get_uint64()};
      if (is_key(key, "value")) text = field.value().get_string();
    }
    if (!correlation) throw simdjson::simdjson_error(simdjson::NO_SUCH_FIELD);
    tables.messages.emplace_back(*correlation,
                                 state_->messages.get(text, [&] { return functions.intern(before_secret(text)); }));
  });
}

}  // namespace ranksight::rocprof
