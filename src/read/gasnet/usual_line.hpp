// The fast path: event lines exactly as GASNet writes them.
#pragma once

#include <cstring>
#include <string_view>

#include "base/byte_marks.hpp"
#include "base/text.hpp"
#include "read/gasnet/line.hpp"

namespace ranksight::gasnet {

class UsualLines {
 public:
  // `text` is followed by shard_padding readable bytes.
  void scan(std::string_view text) {
    text_ = text.data();
    newlines_.scan(text, '\n');
    arrows_.scan(text, '>');
    colons_.scan(text, ':');
    arrow_ = arrows_.next(0);
  }

  std::size_t end_of_line(std::size_t begin) const { return newlines_.next(begin); }

  // For lines in rising order, each ending in a newline at `end`; `line` starts out empty.
  // If true, and its id is a valid one, `line` is what parse_line would give.
  bool parse(std::size_t begin, std::size_t end, Line& line) {
    if (arrow_ < begin) arrow_ = arrows_.next(begin);
    const std::size_t arrow = arrow_;
    if (arrow >= end) return false;
    arrow_ = arrows_.next(arrow + 1);
    if (arrow_ < end || !read_stamp(text_ + begin, text_ + arrow, line)) return false;

    const char* at = text_ + arrow + 2;
    Location location;
    const char* const stop = text_ + end - (text_[end - 1] == '\r' ? 1 : 0);
    if (*at == '[' && !read_location(at, stop, location)) return false;
    if (at + 4 >= stop || at[0] != '(' || at[2] != ')' || at[3] != ' ') return false;
    const char category = at[1];
    at += 4;
    if (category == 'G' || category == 'P') {
      line.location = location;
      return read_get_or_put(at, stop, line);
    }
    line.kind = LineKind::uncounted;
    if (category != 'B') return category >= 'A' && category <= 'Z' && category != 'H' && category != 'U' && *at != 'G';
    if (take(at, "BARRIER_NOTIFY(")) return true;
    line.location = location;
    return read_barrier(at, stop, line);
  }

 private:
  static bool take(const char*& at, std::string_view text) {
    if (std::memcmp(at, text.data(), text.size()) != 0) return false;
    at += text.size();
    return true;
  }

  // False if there are no digits, or more than `most`.
  static bool read_digits(const char*& at, std::ptrdiff_t most, std::uint64_t& value) {
    const char* const first = at;
    for (value = 0; is_digit(*at); ++at) value = value * 10 + static_cast<std::uint64_t>(*at - '0');
    return at != first && at - first <= most;
  }

  static bool read_padded_digits(const char*& at, std::ptrdiff_t most, std::uint64_t& value) {
    while (*at == ' ') ++at;
    return read_digits(at, most, value);
  }

  // Eight digits at once, the first in the lowest byte.
  static bool read_eight_digits(std::uint64_t word, std::uint64_t& value) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    word ^= ones * '0';
    if ((((word + ones * 6) | word) & ones * 0xF0) != 0) return false;
    word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFFU;
    value = (word * 10000 + (word >> 32U)) & 0xFFFFFFFFU;
    return true;
  }

  // "ID S.UUUUUUs> "
  static bool read_stamp(const char* begin, const char* arrow, Line& line) {
    if (arrow - begin < 11 || arrow[-8] != '.' || arrow[-1] != 's' || arrow[1] != ' ') return false;
    std::uint64_t word = 0;
    std::memcpy(&word, arrow - 9, sizeof word);
    std::uint64_t microseconds = 0;
    if (!read_eight_digits((word & ~std::uint64_t{0xFFFF}) | (word & 0xFFU) << 8U | '0', microseconds)) return false;
    const char* at = arrow - 10;
    for (std::uint64_t unit = 10'000'000; at > begin && is_digit(*at) && arrow - at < 18; --at, unit *= 10) {
      microseconds += unit * static_cast<std::uint64_t>(*at - '0');
    }
    line.id = {begin, at};
    line.time = static_cast<Time>(microseconds * 1000);
    return *at == ' ';
  }

  const char* colon_after(const char* at) const { return text_ + colons_.next(static_cast<std::size_t>(at - text_)); }

  // "[FILE:LINE] "
  bool read_location(const char*& at, const char* stop, Location& location) const {
    const char* const colon = colon_after(++at);
    if (colon >= stop || colon == at || *at <= ' ' || colon[-1] <= ' ') return false;
    location.file = {at, colon};
    at = colon + 1;
    return read_digits(at, 18, location.line) && take(at, "] ");
  }

  bool read_get_or_put(const char* at, const char* stop, Line& line) const {
    const bool gets = take(at, "GET");
    if (!gets && !take(at, "PUT")) return false;
    at = colon_after(at);
    if (at >= stop) return false;
    line.kind = LineKind::transfer;
    line.operation = gets ? Operation::get : Operation::put;
    line.type = std::memcmp(at - 6, "_LOCAL", 6) == 0 ? TransferType::local : TransferType::global;
    if (!take(at, ": sz =") || !read_padded_digits(at, 18, line.amount)) return false;
    if (at == stop) return true;
    std::uint64_t peer = 0;
    if (!(take(at, ",  peer = TM0:") || take(at, ",  node = ")) || !read_digits(at, 9, peer)) return false;
    line.peer = static_cast<Rank>(peer);
    return at == stop;
  }

  static bool read_barrier(const char* at, const char* stop, Line& line) {
    if (take(at, "BARRIER_WAIT: waittime =")) {
      line.type = TransferType::wait;
    } else if (take(at, "BARRIER_NOTIFYWAIT: notify-wait interval =")) {
      line.type = TransferType::notify_wait;
    } else if (take(at, "BARRIER: single-phase barrier time =")) {
      line.type = TransferType::single;
    } else {
      return false;
    }
    line.kind = LineKind::transfer;
    line.operation = Operation::barrier;
    std::uint64_t microseconds = 0;
    std::uint64_t nanoseconds = 0;
    if (!read_padded_digits(at, 15, microseconds) || !take(at, ".") || stop - at != 5) return false;
    if (!read_digits(at, 3, nanoseconds) || !take(at, "us")) return false;
    line.amount = microseconds * 1000 + nanoseconds;
    return at == stop;
  }

  const char* text_ = nullptr;
  ByteMarks newlines_;
  ByteMarks arrows_;
  ByteMarks colons_;
  std::size_t arrow_ = 0;  // the first not before the line last parsed
};

}  // namespace ranksight::gasnet
