#include "read/chrome/event_parser.hpp"

#include <simdjson.h>

#include <limits>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "read/chrome/boundaries.hpp"
#include "read/chrome/fields.hpp"
#include "read/chrome/times.hpp"

namespace ranksight::chrome {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr std::uint32_t bad_name = std::numeric_limits<std::uint32_t>::max();

bool is_sound_container(ondemand::value value, bool is_object, int depth);

// simdjson skips a value by counting brackets, so after a stray quote it could pass over whole events. This looks at
// the structure, though not at scalars: Python writes NaN.
[[gnu::always_inline]] inline bool is_sound(ondemand::value& value, char first, int depth) {
  if (first == '{' || first == '[') return is_sound_container(value, first == '{', depth + 1);
  return first != ',' && first != ':' && first != '}' && first != ']' && first != ' ';
}

[[gnu::flatten]] bool is_sound_container(ondemand::value value, bool is_object, int depth) {
  if (depth > deepest_json) return false;
  if (is_object) {
    for (auto result : value.get_object()) {
      if (result.error() != simdjson::SUCCESS) return false;
      ondemand::value& inner = result.value_unsafe().value();
      if (!is_sound(inner, *inner.raw_json_token().data(), depth)) return false;
    }
    return true;
  }
  for (auto result : value.get_array()) {
    if (result.error() != simdjson::SUCCESS) return false;
    ondemand::value& inner = result.value_unsafe();
    if (!is_sound(inner, *inner.raw_json_token().data(), depth)) return false;
  }
  return true;
}

// For events that stand one to a line, without commas.
void join_lines(std::string& text) {
  for (std::size_t at = text.find("\n{"); at != std::string::npos; at = text.find("\n{", at + 1)) {
    if (trimmed(std::string_view(text).substr(0, at)).ends_with('}')) text[at] = ',';
  }
}

}  // namespace

class EventParser::Parsers {
 public:
  explicit Parsers(bool keeps_extras) : keeps_extras_(keeps_extras) {}

  bool parse(std::string_view text, EventBatch& batch) {
    array_.assign("[").append(text).append("]");
    if (next_visible(text, scan_object(text).size) == '{') join_lines(array_);
    const std::size_t size = array_.size();
    array_.append(simdjson::SIMDJSON_PADDING, ' ');
    ondemand::document document;
    ondemand::array events;
    if (events_.iterate(array_.data(), size, array_.size()).get(document) != simdjson::SUCCESS) return false;
    if (document.get_array().get(events) != simdjson::SUCCESS) return false;
    for (auto element : events) {
      ondemand::object object;
      if (element.get_object().get(object) != simdjson::SUCCESS || !read_event(object, batch)) return false;
    }
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

  std::optional<std::string_view> string_of(std::string_view token) {
    std::string_view text;
    if (values_.parse(token.data(), token.size()).get(text) != simdjson::SUCCESS) return std::nullopt;
    return text;
  }

 private:
  [[gnu::always_inline]] bool read_event(ondemand::object& object, EventBatch& batch) {
    Fields fields;
    bool is_empty = true;
    for (auto result : object) {
      if (result.error() != simdjson::SUCCESS) return false;
      ondemand::field& field = result.value_unsafe();
      std::string_view token = field.value().raw_json_token();
      if (!is_sound(field.value(), *token.data(), 1)) return false;
      while (static_cast<unsigned char>(token.back()) <= ' ' && token.size() > 1) token.remove_suffix(1);
      if (std::string_view* const wanted = fields.find(field.key().raw())) *wanted = token;
      is_empty = false;
    }
    return is_empty || add_event(fields, batch);
  }

  bool add_event(const Fields& fields, EventBatch& batch) {
    Event& event = batch.events.emplace_back();
    read_phase_and_times(fields, event);
    event.thread = thread_of(fields, *batch.known);
    event.name = event.phase == 'M' ? name_in_metadata(fields, batch) : name_of(fields.name, *batch.known);
    if (keeps_extras_) add_extras(fields, event.phase, batch);
    return event.name != bad_name;
  }

  std::uint32_t name_of(std::string_view token, EventBatch::Known& known) {
    return known.name_by_spelling.get(token, [&] {
      const std::optional<std::string_view> text = token.starts_with('"') ? string_of(token) : token;
      if (!text) return bad_name;
      known.names.push_back({std::string(*text)});
      return static_cast<std::uint32_t>(known.names.size() - 1);
    });
  }

  std::uint32_t name_in_metadata(const Fields& fields, EventBatch& batch) {
    const std::string_view args = whole(fields.args);
    const char* const key = unquoted(fields.name) == "process_labels" ? "labels" : "name";
    std::string_view name;
    if (values_.parse(args.data(), args.size())[key].get(name) != simdjson::SUCCESS) name = {};
    return name_of(json_string(name), *batch.known);
  }

  // All of the value that starts with this token.
  std::string_view whole(std::string_view token) const {
    if (token != "{") return token;
    const std::string_view rest(token.data(), array_.data() + array_.size());
    return rest.substr(0, scan_object(rest).size);
  }

  void add_extras(const Fields& fields, char phase, EventBatch& batch) {
    Extras& extras = batch.extras.emplace_back();
    if (!fields.id.empty()) {
      const std::string_view id = whole(fields.id);
      const bool is_flow = phase == 's' || phase == 't' || phase == 'f';
      const bool is_global = contains(id, "\"global\"") || (is_flow && !contains(id, "\"local\""));
      extras.id = hash_bytes(unquoted(id), hash_bytes(fields.cat, is_global ? 0 : hash_bytes(fields.pid)));
    }
    extras.values_at = batch.values.size();
    if (fields.args == "{") append_minified(whole(fields.args), batch.values);
    extras.values_size = batch.values.size() - extras.values_at;
  }

  // Arguments that are not quite JSON are kept as one text.
  void append_minified(std::string_view args, std::string& values) {
    if (next_visible(args, 1) == '}') return;
    minified_.resize(args.size() + simdjson::SIMDJSON_PADDING);
    std::size_t size = 0;
    if (values_.parse(args.data(), args.size(), false).error() == simdjson::SUCCESS &&
        simdjson::minify(args.data(), args.size(), minified_.data(), size) == simdjson::SUCCESS) {
      values.append(minified_.data(), size);
    } else {
      values.append("{\"args\":").append(json_string(args)).append("}");
    }
  }

  bool keeps_extras_;
  std::string array_;
  std::string minified_;
  ondemand::parser events_;
  simdjson::dom::parser values_;
};

EventParser::EventParser(bool keeps_extras) : parsers_(std::make_unique<Parsers>(keeps_extras)) {}
EventParser::~EventParser() = default;

bool EventParser::parse(std::string_view text, EventBatch& batch) {
  const std::size_t before = batch.events.size();
  if (parsers_->parse(text, batch)) return true;
  batch.events.resize(before);
  batch.extras.resize(std::min(before, batch.extras.size()));
  return false;
}

std::optional<std::string_view> EventParser::string_of(std::string_view token) { return parsers_->string_of(token); }

}  // namespace ranksight::chrome
