#include "read/chrome/envelope.hpp"

#include "base/decimal.hpp"
#include "base/text.hpp"

namespace ranksight::chrome {
namespace {

constexpr std::size_t longest_token = 256;
constexpr std::size_t longest_opening = std::size_t{64} * 1024;
constexpr Rank highest_rank = Rank{1} << 30U;

template <class Value>
void declare(std::optional<Value>& field, std::optional<Value> value, bool& is_mixed) {
  if (!value) return;
  is_mixed = is_mixed || (field && field != value);
  field = value;
}

}  // namespace

std::optional<Rank> parse_rank(std::string_view text) {
  const std::optional<Rank> rank = parse_integer<Rank>(text);
  return rank && *rank >= 0 && *rank <= highest_rank ? rank : std::nullopt;
}

Envelope::Stop Envelope::skip(std::string_view& text) {
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (depth_ == 0) opening_.clear();
    if (opening_.size() < longest_opening) opening_ += c;
    if (in_string_) {
      take_in_string(c);
    } else if (const Stop stop = take(c); stop != Stop::none) {
      return stop;
    }
  }
  return Stop::none;
}

void Envelope::keep(char c) {
  if (depth_ <= 2 && token_.size() < longest_token) token_ += c;
}

// A line's end closes a string too, so that a stray quote spoils one line.
void Envelope::take_in_string(char c) {
  in_string_ = c != '\n' && (is_escaped_ || c != '"');
  is_escaped_ = in_string_ && !is_escaped_ && c == '\\';
  if (in_string_) keep(c);
}

Envelope::Stop Envelope::take(char c) {
  if (depth_ == 0 && c != '{') return c == '[' ? Stop::bare_array : Stop::none;
  switch (c) {
    case '"':
      in_string_ = true;
      token_.clear();
      break;
    case ':':
      return take_key();
    case '[':
      if (depth_ == 1 && outer_key_ == "traceEvents") {
        outer_key_.clear();
        return Stop::trace_events;
      }
      [[fallthrough]];
    case '{':
      ++depth_;
      break;
    case ',':
      take_value();
      break;
    case '}':
    case ']':
      take_value();
      --depth_;
      break;
    default:
      if (!is_blank(c)) keep(c);
  }
  return Stop::none;
}

Envelope::Stop Envelope::take_key() {
  if (depth_ == 2) inner_key_ = token_;
  if (depth_ == 1) outer_key_ = token_;
  token_.clear();
  if (depth_ != 1) return Stop::none;
  if (outer_key_ == "ph" && opening_.size() < longest_opening) {
    depth_ = 0;
    return Stop::lone_event;
  }
  header_.is_pytorch = header_.is_pytorch || outer_key_ == "deviceProperties" || outer_key_ == "distributedInfo";
  header_.is_own_export = header_.is_own_export || outer_key_ == "ranksightExport";
  header_.has_trace_keys = header_.has_trace_keys || header_.is_pytorch || outer_key_ == "stackFrames" ||
                           outer_key_ == "systemTraceEvents" || outer_key_ == "displayTimeUnit" ||
                           outer_key_ == "otherData";
  return Stop::none;
}

void Envelope::take_value() {
  if (depth_ == 1 && outer_key_ == "host_name" && token_ != "null") header_.host = token_;
  if (depth_ == 1 && outer_key_ == "baseTimeNanoseconds") {
    const std::optional<Time> time = parse_decimal(token_, 0);
    if (time && is_valid_time(*time)) declare(header_.base_time, time, header_.is_mixed);
  }
  if (depth_ == 2 && outer_key_ == "distributedInfo" && inner_key_ == "rank") {
    declare(header_.rank, parse_rank(token_), header_.is_mixed);
  }
  if (depth_ == 2 && outer_key_ == "distributedInfo" && inner_key_ == "world_size") {
    declare(header_.world_size, parse_rank(token_), header_.is_mixed);
  }
  if (depth_ == 1) outer_key_.clear();
  inner_key_.clear();
  token_.clear();
}

}  // namespace ranksight::chrome
