#include "read/chrome/event_parser.hpp"

#include <simdjson.h>

#include <limits>
#include <new>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "read/chrome/secrets.hpp"
#include "read/chrome/times.hpp"
#include "read/chrome/tokens.hpp"
#include "read/secrets.hpp"
#include "read/shards.hpp"

namespace ranksight::chrome {
namespace {

constexpr std::uint32_t bad_name = std::numeric_limits<std::uint32_t>::max();

}  // namespace

class EventParser::Parsers {
 public:
  explicit Parsers(const Needs& needs) : keeps_extras_(needs.annotations), keeps_links_(needs.transfers) {}

  [[gnu::flatten]] bool parse(std::string_view text, EventBatch& batch) {
    if (!text.starts_with('{') || !text.ends_with('}') || !find_tokens(text)) return false;
    std::uint32_t* const places = finder_.implementation->structural_indexes.get();
    std::uint32_t* const end = places + finder_.implementation->n_structural_indexes;
    end[0] = end[1] = 0;
    for (Tokens tokens(text.data(), places); tokens.position() < end;) {
      if (tokens.take(',')) continue;
      if (!tokens.take('{')) return false;
      if (tokens.take('}')) continue;
      Fields fields;
      if (!tokens.take_fields(fields) || !add_event(fields, batch)) return false;
    }
    return true;
  }

  std::string_view padded(std::string_view text) {
    return {copy_.assign(text).append(shard_padding, ' ').data(), text.size()};
  }

  [[gnu::noinline]] std::optional<std::string_view> string_of(std::string_view token) {
    std::string_view text;
    if (values_.parse(token.data(), token.size()).get(text) != simdjson::SUCCESS) return std::nullopt;
    return text;
  }

 private:
  // simdjson's first stage alone, which also checks UTF-8 and that strings hold no control bytes. Walking its result
  // takes far less time than going through its On-Demand interface.
  [[gnu::noinline]] bool find_tokens(std::string_view text) {
    if (finder_.capacity() < text.size() && finder_.allocate(2 * text.size()) != simdjson::SUCCESS)
      throw std::bad_alloc();
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    return finder_.implementation->stage1(bytes, text.size(), simdjson::stage1_mode::regular) == simdjson::SUCCESS;
  }

  bool add_event(const Fields& fields, EventBatch& batch) {
    Event& event = batch.events.emplace_back();
    read_phase_and_times(fields, event);
    event.thread = thread_of(fields, *batch.known);
    event.name = event.phase == 'M' ? name_in_metadata(fields, batch) : name_of(fields.name, *batch.known);
    if (keeps_extras_) add_extras(fields, event.phase, batch);
    if (keeps_links_ && event.phase == 'X' && !fields.args.empty() && event.purpose != Purpose::on_host)
      add_link(fields, event, batch);
    return event.name != bad_name;
  }

  // XLA's events have no category.
  [[gnu::noinline]] static void add_link(const Fields& fields, Event& event, EventBatch& batch) {
    std::optional<GpuLink> link;
    if (event.purpose == Purpose::kernel || event.purpose == Purpose::copy) link = link_of_gpu_work(fields.args);
    if (event.purpose == Purpose::runtime || fields.cat.empty()) link = link_of_call(fields.args);
    if (!link) return;
    batch.links.push_back(*link);
    event.link = static_cast<std::uint32_t>(batch.links.size());
  }

  std::uint32_t name_of(std::string_view token, EventBatch::Known& known) {
    const std::uint32_t* const found = known.name_by_spelling.find(token);
    return found ? *found : new_name(token, known);
  }

  [[gnu::noinline]] std::uint32_t new_name(std::string_view token, EventBatch::Known& known) {
    return known.name_by_spelling.get(token, [&] {
      const std::optional<std::string_view> text = token.starts_with('"') ? string_of(token) : token;
      if (!text) return bad_name;
      known.names.push_back({std::string(before_secret(*text))});
      return static_cast<std::uint32_t>(known.names.size() - 1);
    });
  }

  [[gnu::noinline]] std::uint32_t name_in_metadata(const Fields& fields, EventBatch& batch) {
    const std::string_view args = fields.args;
    const char* const key = unquoted(fields.name) == "process_labels" ? "labels" : "name";
    std::string_view name;
    if (args.empty() || values_.parse(args.data(), args.size())[key].get(name) != simdjson::SUCCESS) name = {};
    return name_of(json_string(name), *batch.known);
  }

  [[gnu::noinline]] void add_extras(const Fields& fields, char phase, EventBatch& batch) {
    Extras& extras = batch.extras.emplace_back();
    if (!fields.id.empty()) {
      const std::string_view id = fields.id;
      const bool is_flow = phase == 's' || phase == 't' || phase == 'f';
      const bool is_global = contains(id, "\"global\"") || (is_flow && !contains(id, "\"local\""));
      extras.id = hash_bytes(unquoted(id), hash_bytes(fields.cat, is_global ? 0 : hash_bytes(fields.pid)));
    }
    extras.values_at = batch.values.size();
    if (fields.args.starts_with('{')) append_minified(fields.args, batch.values);
    extras.values_size = batch.values.size() - extras.values_at;
  }

  // Arguments that are not quite JSON are kept as one text.
  void append_minified(std::string_view args, std::string& values) {
    if (next_visible(args, 1) == '}') return;
    minified_.resize(args.size() + simdjson::SIMDJSON_PADDING);
    std::size_t size = 0;
    simdjson::dom::element parsed;
    const bool is_json = values_.parse(args.data(), args.size()).get(parsed) == simdjson::SUCCESS;
    if (is_json && may_hold_secrets(parsed)) {
      append_without_secrets(parsed, values);
    } else if (is_json && simdjson::minify(args.data(), args.size(), minified_.data(), size) == simdjson::SUCCESS) {
      values.append(minified_.data(), size);
    } else if (!may_hold_secrets(args)) {
      values.append("{\"args\":").append(json_string(args)).append("}");
    }
  }

  bool keeps_extras_;
  bool keeps_links_;
  std::string copy_;
  std::string minified_;
  simdjson::dom::parser finder_;
  simdjson::dom::parser values_;
};

EventParser::EventParser(const Needs& needs) : parsers_(std::make_unique<Parsers>(needs)) {}
EventParser::~EventParser() = default;

bool EventParser::parse(std::string_view text, EventBatch& batch) {
  return parse_padded(parsers_->padded(text), batch);
}

bool EventParser::parse_padded(std::string_view text, EventBatch& batch) {
  const std::size_t before = batch.events.size();
  if (parsers_->parse(text, batch)) return true;
  batch.events.resize(before);
  batch.extras.resize(std::min(before, batch.extras.size()));
  return false;
}

std::optional<std::string_view> EventParser::string_of(std::string_view token) { return parsers_->string_of(token); }

}  // namespace ranksight::chrome
