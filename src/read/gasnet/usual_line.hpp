// The fast path: event lines exactly as GASNet writes them.
#pragma once

#include <cstring>
#include <string_view>

#include "base/byte_marks.hpp"
#include "base/text.hpp"
#include "read/gasnet/line.hpp"
#include "read/gasnet/words.hpp"

namespace ranksight::gasnet {

// Every way out is marked unlikely: else gcc takes the code behind so many checks for cold, and makes it small and
// slow.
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

  std::size_t end_of_line(std::size_t begin) const { return newlines_.next_far(begin); }

  // For lines in rising order, each ending in a newline at `end`; `line` starts out empty.
  // If true, and its id is a valid one, `line` is what parse_line would give.
  bool parse(std::size_t begin, std::size_t end, Line& line) {
    if (arrow_ < begin) arrow_ = arrows_.next(begin);
    const std::size_t arrow = arrow_;
    if (arrow >= end) [[unlikely]]
      return false;
    arrow_ = arrows_.next_far(arrow + 1);
    if (arrow_ < end || !read_stamp(text_ + begin, text_ + arrow, line)) [[unlikely]]
      return false;

    const char* at = text_ + arrow + 2;
    Location location;
    const char* const stop = text_ + end - (text_[end - 1] == '\r' ? 1 : 0);
    if (*at == '[' && !read_location(at, stop, location)) [[unlikely]]
      return false;
    if (at + 4 >= stop || at[0] != '(' || at[2] != ')' || at[3] != ' ') [[unlikely]]
      return false;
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

  // Digits, after up to 7 blanks if `Padded`. False if there are no digits, or more than `most`, which is at least 8.
  template <bool Padded = false>
  static bool read_digits(const char*& at, std::ptrdiff_t most, std::uint64_t& value) {
    if (Padded) at += std::countr_zero((word_at(at) ^ in_each_byte(' ')) | std::uint64_t{1} << 63U) / 8;
    const std::uint64_t word = word_at(at);
    if (const std::uint64_t others = non_digits(word); others != 0) [[likely]] {
      const int count = std::countr_zero(others) / 8;
      if (count == 0) [[unlikely]]
        return false;
      const std::uint64_t digits = word << (64 - 8 * count);
      const bool few = !Padded && count <= 4;  // lines and peers are mostly short, but sizes vary
      value = few ? value_of_few_digits(static_cast<std::uint32_t>(digits >> 32U)) : value_of_digits(digits);
      at += count;
      return true;
    }
    const char* const first = at;
    for (value = 0; is_digit(*at); ++at) value = value * 10 + static_cast<std::uint64_t>(*at - '0');
    return at - first <= most;
  }

  // "ID S.UUUUUUs> "
  static bool read_stamp(const char* begin, const char* arrow, Line& line) {
    if (arrow - begin < 11 || arrow[-8] != '.' || arrow[-1] != 's' || arrow[1] != ' ') [[unlikely]]
      return false;
    const std::uint64_t word = word_at(arrow - 9);
    const std::uint64_t digits = (word & ~std::uint64_t{0xFFFF}) | (word & 0xFFU) << 8U | '0';
    if (non_digits(digits) != 0) [[unlikely]]
      return false;
    std::uint64_t microseconds = value_of_digits(digits);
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
    if (colon >= stop || colon == at || *at <= ' ' || colon[-1] <= ' ') [[unlikely]]
      return false;
    location.file = {at, colon};
    at = colon + 1;
    return read_digits(at, 18, location.line) && take(at, "] ");
  }

  bool read_get_or_put(const char* at, const char* stop, Line& line) const {
    const bool gets = *at == 'G';
    if ((word_at(at) & 0xFFFFFFU) != (gets ? 0x544547U : 0x545550U)) [[unlikely]]
      return false;  // "GET" or "PUT"
    at = colon_after(at);
    if (at >= stop || at[-1] <= ' ') [[unlikely]]
      return false;
    line.kind = LineKind::transfer;
    line.operation = gets ? Operation::get : Operation::put;
    constexpr std::uint64_t letter_case = 0x0020202020200000;
    const bool is_local = (word_at(at - 7) | letter_case) >> 8U == word_at("._local:") >> 8U;
    line.type = is_local ? TransferType::local : TransferType::global;
    if (!take(at, ": sz =") || !read_digits<true>(at, 18, line.amount)) [[unlikely]]
      return false;
    if (at == stop) return true;
    std::uint64_t peer = 0;
    if (!(take(at, ",  peer = TM0:") || take(at, ",  node = ")) || !read_digits(at, 9, peer)) [[unlikely]]
      return false;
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
    if (!read_digits<true>(at, 15, microseconds) || !take(at, ".") || stop - at != 5) [[unlikely]]
      return false;
    if (!read_digits(at, 8, nanoseconds) || !take(at, "us")) [[unlikely]]
      return false;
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
