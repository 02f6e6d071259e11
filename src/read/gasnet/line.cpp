#include "read/gasnet/line.hpp"

#include "base/decimal.hpp"
#include "read/gasnet/scanner.hpp"

namespace ranksight::gasnet {
namespace {

constexpr Line damaged_line{.kind = LineKind::damaged};

constexpr bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

template <class Predicate>
std::string_view take_last(std::string_view& text, Predicate belongs) {
  std::size_t kept = text.size();
  while (kept > 0 && belongs(text[kept - 1])) --kept;
  const std::string_view taken = text.substr(kept);
  text = text.substr(0, kept);
  return taken;
}

// The id that `text` ends in, which is taken off it.
std::string_view take_last_id(std::string_view& text) {
  const std::string_view whole = text;
  if (text.ends_with(')')) {
    text.remove_suffix(1);
    take_last(text, is_name_character);
    if (text.ends_with('(')) text.remove_suffix(1);
  }
  take_last(text, is_digit);
  return whole.substr(text.size());
}

// "PREFIX ID SECONDSs> REST"
struct Stamp {
  std::string_view prefix;
  std::string_view id;
  std::string_view seconds;
  std::string_view rest;
};

std::optional<Stamp> find_stamp(std::string_view text) {
  for (std::size_t arrow = text.find('>', 1); arrow != nowhere; arrow = text.find('>', arrow + 1)) {
    if (to_lower(text[arrow - 1]) != 's') continue;
    std::string_view before = text.substr(0, arrow - 1);
    const std::string_view seconds = take_last(before, [](char c) { return is_digit(c) || c == '.'; });
    if (seconds.empty() || take_last(before, is_blank).empty()) continue;
    if (const std::string_view id = take_last_id(before); node_of(id)) {
      return Stamp{before, id, seconds, text.substr(arrow + 1)};
    }
  }
  return std::nullopt;
}

// "PREFIX NODE> TEXT". Where nodes share a stream their marks pile up, and the text is the last one's.
std::optional<Line> parse_header(std::string_view text) {
  std::size_t arrow = text.find('>', 1);
  while (arrow != nowhere && !is_digit(text[arrow - 1])) arrow = text.find('>', arrow + 1);
  if (arrow == nowhere) return std::nullopt;
  std::string_view before = text.substr(0, arrow);
  std::string_view id = take_last(before, is_digit);
  if (!is_launcher_prefix(before)) return std::nullopt;
  Scanner scanner(text.substr(arrow + 1));
  for (Scanner ahead = scanner;; scanner = ahead) {
    const std::string_view next = ahead.decimal();
    if (next.empty() || !ahead.take(">")) break;
    id = next;
  }
  if (!node_of(id)) return std::nullopt;
  return Line{.kind = LineKind::header, .id = id, .text = scanner.rest()};
}

// "[LOCATION] (C) MESSAGE"
struct Body {
  std::optional<std::string_view> location;
  char category;  // in lower case
  std::string_view message;

  bool may_be_counted() const { return contains("gpbh", {&category, 1}); }
};

std::optional<Body> parse_body(std::string_view text) {
  const auto from_category = [](std::string_view rest) -> std::optional<Body> {
    rest = trimmed(rest);
    if (rest.size() < 3 || rest[0] != '(' || !is_letter(rest[1]) || rest[2] != ')') return std::nullopt;
    return Body{std::nullopt, to_lower(rest[1]), trimmed(rest.substr(3))};
  };
  text = trimmed(text);
  if (!text.starts_with('[')) return from_category(text);
  for (std::size_t close = text.find(']'); close != nowhere; close = text.find(']', close + 1)) {
    if (std::optional<Body> body = from_category(text.substr(close + 1))) {
      body->location = text.substr(1, close - 1);
      return body;
    }
  }
  return std::nullopt;
}

// Takes the name off a message. False if it is not one that is counted.
bool read_name(Scanner& message, Line& line) {
  Scanner name(message.take_while(is_name_character));
  const auto is = [](Scanner text, std::string_view words) { return text.take(words) && text.at_end(); };
  line.kind = LineKind::transfer;
  if (const bool gets = name.take("get"); gets || name.take("put")) {
    line.operation = gets ? Operation::get : Operation::put;
    const std::string_view form =
        trimmed({name.rest().data(), message.take_while([](char c) { return c != ':'; }).end()});
    line.type = form.size() >= 6 && is(Scanner(form.substr(form.size() - 6)), "_local") ? TransferType::local
                                                                                        : TransferType::global;
    return true;
  }
  if (is(name, "ti_array_copy")) {
    line.kind = LineKind::copy;
    line.operation = Operation::copy;
    return true;
  }
  line.operation = Operation::barrier;
  if (is(name, "barrier_wait")) line.type = TransferType::wait;
  if (is(name, "barrier_notifywait")) line.type = TransferType::notify_wait;
  if (is(name, "barrier") && !Scanner(message).take("(")) line.type = TransferType::single;
  return line.type != TransferType::none;
}

bool read_amount(Scanner& message, Line& line) {
  if (line.operation != Operation::barrier) {
    const auto bytes = message.integer<std::uint64_t>();
    line.amount = bytes.value_or(0);
    return bytes.has_value();
  }
  const std::optional<Time> wait = parse_decimal(message.decimal(), 3);
  line.amount = static_cast<std::uint64_t>(wait.value_or(0));
  return wait && is_valid_time(*wait);
}

// ", node = RANK" or ", peer = TEAM:RANK"
bool read_peer(Scanner& message, Line& line) {
  if (!message.take(",") || !(message.take("node") || message.take("peer")) || !message.take("=")) return false;
  if (Scanner team = message; team.take("tm")) {
    line.peer_in_other_team = !message.take("tm0:");
    if (line.peer_in_other_team && !message.skip_past(":")) return false;
  }
  const auto rank = message.integer<Rank>();
  if (rank && !line.peer_in_other_team) line.peer = *rank;
  return rank && message.at_end();
}

// ": LABEL = AMOUNT", then a unit or a peer
bool read_transfer(Scanner message, Line& line) {
  if (!message.take(":")) return false;
  message.take_while([](char c) { return is_letter(c) || is_blank(c) || c == '-'; });
  if (!message.take("=") || !read_amount(message, line)) return false;
  if (line.operation == Operation::barrier) return message.take("us") && message.at_end();
  return message.at_end() || read_peer(message, line);
}

// ": (SIZE ...) WORD DESCRIPTION"
bool read_copy(Scanner message, Line& line) {
  const std::string_view text = message.rest();
  if (const auto before = Scanner(text).skip_past("issued as non-blocking")) {
    line.kind = LineKind::copy_note;
    line.text = text.substr(before->size());
    return true;
  }
  line.type = holds(text, "remote") ? TransferType::global : TransferType::local;
  if (!message.take(":") || !message.take("(") || !read_amount(message, line) || !message.skip_past(")")) return false;
  message.word();
  line.text = message.rest();
  return true;
}

bool read_location(const Body& body, Line& line) {
  if (!body.location) return true;
  const std::optional<Location> location = Location::parse(*body.location);
  line.location = location.value_or(Location{});
  return location.has_value();
}

Line parse_uncounted(std::string_view message) {
  for (Scanner scanner(message); scanner.skip_past("gasnet_trace_");) {
    if (scanner.take("magic")) return {.kind = LineKind::magic, .text = scanner.rest()};
    if (scanner.take("enterregion")) return {.kind = LineKind::enter_region};
    if (scanner.take("leaveregion")) return {.kind = LineKind::leave_region};
  }
  return {.kind = LineKind::uncounted};
}

Line parse_event(const Stamp& stamp) {
  const std::optional<Time> time = parse_decimal(stamp.seconds, 9);
  const std::optional<Body> body = parse_body(stamp.rest);
  if (!time || !is_valid_time(*time) || !body || find_stamp(stamp.rest)) return damaged_line;
  Line line;
  if (Scanner message(body->message); body->may_be_counted() && read_name(message, line)) {
    const bool whole = line.kind == LineKind::copy ? read_copy(message, line) : read_transfer(message, line);
    // A client's own words may start with "Get" or "put".
    const bool is_prose = body->category == 'h' && body->message[1] == to_lower(body->message[1]);
    if (!whole && !is_prose) return damaged_line;
    if (!whole) line = {.kind = LineKind::uncounted};
    if (whole && !read_location(*body, line)) return damaged_line;
  } else {
    line = parse_uncounted(body->message);
  }
  line.id = stamp.id;
  line.time = *time;
  return line;
}

bool holds_part_of_transfer(std::string_view text) {
  if (!contains(text, ")")) return false;
  return holds(text, "(g) get") || holds(text, "(p) put") || holds(text, "(b) barrier");
}

}  // namespace

std::optional<Location> Location::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == nowhere) return std::nullopt;
  const std::string_view file = trimmed(text.substr(0, colon));
  const auto line = parse_integer<std::uint64_t>(trimmed(text.substr(colon + 1)));
  if (!line) return std::nullopt;
  return Location{file.empty() ? unknown_file : file, *line};
}

std::optional<Rank> node_of(std::string_view id) {
  Scanner scanner(id);
  const auto node = parse_integer<Rank>(scanner.take_while(is_digit));
  if (id.ends_with(')') && scanner.take("(")) {
    scanner.take_while(is_name_character);
    scanner.take(")");
  }
  const bool whole = scanner.at_end() && std::ranges::none_of(id, is_blank);
  return whole ? node : std::nullopt;
}

bool is_launcher_prefix(std::string_view text) {
  // Files that were joined end to end can have a byte-order mark before any line.
  text = trimmed(without_byte_order_mark(text));
  if (text.empty()) return true;
  const bool is_torn_header = contains(text, "()") || contains(text, "GASN");
  return contains(":]>|", text.substr(text.size() - 1)) && !is_torn_header;
}

Line parse_line(std::string_view text) {
  if (const auto stamp = find_stamp(text); stamp && is_launcher_prefix(stamp->prefix)) return parse_event(*stamp);
  if (holds_part_of_transfer(text)) return damaged_line;
  return parse_header(text).value_or(Line{.text = text});
}

std::optional<Line> salvage_line(std::string_view text) {
  Scanner scanner(text);
  Line line{.id = scanner.word()};
  while (!line.id.empty() && is_launcher_prefix(line.id)) line.id = scanner.word();
  scanner.word();
  const std::optional<Body> body = parse_body(scanner.rest());
  if (!node_of(line.id) || !body || !body->may_be_counted() || !read_location(*body, line)) return std::nullopt;
  Scanner message(body->message);
  if (!read_name(message, line) || line.kind == LineKind::copy || !message.skip_past(":")) return std::nullopt;
  message.take_while([](char c) { return !is_digit(c); });
  if (!read_amount(message, line)) return std::nullopt;
  if (line.location.file.empty()) line.location.file = Location::unknown_file;
  return line;
}

}  // namespace ranksight::gasnet
