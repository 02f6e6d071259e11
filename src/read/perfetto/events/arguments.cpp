#include "read/perfetto/events/arguments.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/json_text.hpp"
#include "read/secrets.hpp"

namespace ranksight::perfetto {
namespace {

constexpr int deepest_argument = 16;

// An interned text can be named again and again, so a few bytes could ask for any amount.
constexpr std::size_t most_argument_bytes = std::size_t{16} * 1024;

// A DebugAnnotation.
struct Argument {
  enum class Kind : std::uint8_t { none, flag, natural, integer, real, pointer, text, nested, dictionary, list };

  Argument(std::string_view bytes, const IncrementalState& state) {
    for (Message field(bytes); field.next();) read(field, state);
  }

  bool is_number() const { return kind >= Kind::flag && kind <= Kind::pointer; }

  const ArgumentName* interned_name = nullptr;
  std::string_view name;
  Kind kind = Kind::none;
  std::uint64_t bits = 0;
  std::string_view text;

 private:
  void read(Message& field, const IncrementalState& state) {
    const auto set = [&](Kind what, std::uint64_t value) { std::tie(kind, bits) = std::pair(what, value); };
    // clang-format off
    switch (field.tag_and_type()) {
      case varint_field(1): look_up_name(field.get_uint64(), state); break;
      case varint_field(2): set(Kind::flag, field.get_uint64()); break;
      case varint_field(3): set(Kind::natural, field.get_uint64()); break;
      case varint_field(4): set(Kind::integer, field.get_uint64()); break;
      case fixed_field(5): set(Kind::real, field.get_fixed64()); break;
      case varint_field(7): set(Kind::pointer, field.get_uint64()); break;
      case bytes_field(6): case bytes_field(9): kind = Kind::text; text = field.get_text(); break;
      case bytes_field(8): kind = Kind::nested; text = field.get_text(); break;
      case bytes_field(10): name = field.get_text(); break;
      case bytes_field(11): kind = Kind::dictionary; field.skip(); break;
      case bytes_field(12): kind = Kind::list; field.skip(); break;
      case varint_field(17): look_up_text(field.get_uint64(), state); break;
      default: field.skip();
    }
    // clang-format on
  }

  void look_up_name(std::uint64_t id, const IncrementalState& state) {
    const auto found = state.argument_names.find(id);
    if (found == state.argument_names.end()) return;
    interned_name = &found->second;
    name = interned_name->text;
  }

  void look_up_text(std::uint64_t id, const IncrementalState& state) {
    const auto found = state.texts.find(id);
    if (found == state.texts.end()) return;
    kind = Kind::text;
    text = found->second;
  }
};

class ArgumentWriter {
 public:
  ArgumentWriter(const IncrementalState& state, std::string& json) : state_(state), json_(json) {}

  // False if something was met that must not be kept.
  bool write_all(const TrackEvent& event, bool only_numbers) {
    json_ = "{";
    has_text_ = false;
    for (const std::string_view bytes : event.arguments) {
      const Argument argument(bytes, state_);
      if (!only_numbers || (argument.is_number() && !may_hold_secret(argument.name))) write_member(argument, bytes, 0);
    }
    close('}');
    return !is_suspect_ && !(has_text_ && (event.category.is_private || names_private_data(event.name.substr(0, 64))));
  }

 private:
  bool has_room_for(std::string_view text) {
    is_suspect_ = is_suspect_ || json_.size() + text.size() > most_argument_bytes;
    return json_.size() + text.size() <= most_argument_bytes;
  }

  void close(char bracket) {
    if (json_.back() == ',') json_.pop_back();
    json_ += bracket;
  }

  void write_integer(auto number) {
    const fmt::format_int digits(number);
    json_.append(digits.data(), digits.size());
  }

  void write_text(std::string_view text) {
    has_text_ = true;
    if (!has_room_for(text)) return;
    is_suspect_ = is_suspect_ || may_hold_secret(text);
    json_ += json_string(text);
  }

  void write_member(const Argument& argument, std::string_view bytes, int depth) {
    if (!has_room_for(argument.name)) return;
    if (!argument.is_number()) {
      if (argument.interned_name) check_name(*argument.interned_name);
      if (!argument.interned_name) check_name(argument_named(argument.name));
    } else if (!argument.interned_name || argument.interned_name->is_private) {
      is_suspect_ = is_suspect_ || may_hold_secret(argument.name);
    }
    if (argument.interned_name) json_ += argument.interned_name->in_json;
    if (!argument.interned_name) json_ += json_string(argument.name);
    json_ += ':';
    write_value(argument, bytes, depth);
  }

  // A value whose name is lost may be anything.
  void check_name(const ArgumentName& name) {
    is_suspect_ = is_suspect_ || name.is_private || name.is_variable || name.text.empty();
  }

  void write_value(const Argument& argument, std::string_view bytes, int depth) {
    using enum Argument::Kind;
    switch (depth < deepest_argument ? argument.kind : none) {
      case none:
        json_ += "null";
        break;
      case flag:
        json_ += argument.bits != 0 ? "true" : "false";
        break;
      case natural:
        write_integer(argument.bits);
        break;
      case integer:
        write_integer(static_cast<std::int64_t>(argument.bits));
        break;
      case real:
        json_ += json_number(std::bit_cast<double>(argument.bits));
        break;
      case pointer:
        json_ += fmt::format("\"{:#x}\"", argument.bits);
        break;
      case text:
        write_text(argument.text);
        break;
      case nested:
        write_nested(argument.text, depth + 1);
        break;
      case dictionary:
        json_ += '{';
        for_each_at(bytes, 11, [&](std::string_view one) { write_member({one, state_}, one, depth + 1); });
        close('}');
        break;
      case list:
        json_ += '[';
        for_each_at(bytes, 12, [&](std::string_view one) { write_value({one, state_}, one, depth + 1); });
        close(']');
        break;
    }
    json_ += ',';
  }

  // The older form of dictionaries and lists, whose keys and values come apart.
  void write_nested(std::string_view bytes, int depth) {
    const std::uint64_t type = depth < deepest_argument ? number_at(bytes, 1) : 0;
    if (type != 1 && type != 2) {
      write_nested_scalar(bytes);
      return;
    }
    json_ += type == 1 ? '{' : '[';
    Message keys(bytes);
    for_each_at(bytes, type == 1 ? 3 : 4, [&](std::string_view value) {
      if (type == 1) {
        const std::string_view key = keys.next(2, protozero::pbf_wire_type::length_delimited) ? keys.get_text() : "";
        check_name(argument_named(key));
        json_.append(json_string(key)) += ':';
      }
      write_nested(value, depth + 1);
      json_ += ',';
    });
    close(type == 1 ? '}' : ']');
  }

  void write_nested_scalar(std::string_view bytes) {
    std::string scalar = "null";
    for (Message field(bytes); field.next();) {
      if (field.tag_and_type() == bytes_field(8)) {
        write_text(field.get_text());
        return;
      }
      if (field.tag_and_type() == varint_field(5)) {
        scalar = std::to_string(field.get_int64());
      } else if (field.tag_and_type() == fixed_field(6)) {
        scalar = json_number(field.get_double());
      } else if (field.tag_and_type() == varint_field(7)) {
        scalar = field.get_flag() ? "true" : "false";
      } else {
        field.skip();
      }
    }
    json_ += scalar;
  }

  const IncrementalState& state_;
  std::string& json_;
  bool is_suspect_ = false;
  bool has_text_ = false;
};

}  // namespace

[[gnu::noinline]] void write_arguments(const TrackEvent& event, const IncrementalState& state, std::string& json) try {
  json.clear();
  if (event.arguments.empty()) return;
  ArgumentWriter writer(state, json);
  if (!writer.write_all(event, false)) writer.write_all(event, true);
  if (json == "{}") json.clear();
} catch (const protozero::exception&) {
  json.clear();
}

std::string json_number(double number) { return std::isfinite(number) ? fmt::format("{}", number) : "null"; }

[[gnu::flatten]] RocmArguments rocm_arguments_of(const TrackEvent& event, const IncrementalState& state) try {
  RocmArguments found;
  for (const std::string_view bytes : event.arguments) {
    const Argument argument(bytes, state);
    const RocmArgument meaning =
        argument.interned_name ? argument.interned_name->meaning : rocm_argument_of(argument.name);
    if (meaning == RocmArgument::none) continue;
    const std::uint64_t number = argument.is_number() ? argument.bits : product_of_numbers(argument.text);
    const std::int32_t agent = number <= INT32_MAX ? static_cast<std::int32_t>(number) : -1;
    if (meaning == RocmArgument::agent) found.agent = agent;
    if (meaning == RocmArgument::source_agent) found.source_agent = agent;
    if (meaning == RocmArgument::target_agent) found.target_agent = agent;
    if (meaning == RocmArgument::size) found.size = number;
    if (meaning == RocmArgument::correlation) found.correlation = number;
  }
  return found;
} catch (const protozero::exception&) {
  return {};
}

}  // namespace ranksight::perfetto
