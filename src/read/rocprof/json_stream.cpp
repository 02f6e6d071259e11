#include "read/rocprof/json_stream.hpp"

#include <cstring>
#include <utility>

#include "base/text.hpp"

namespace ranksight::rocprof {
namespace {

// Finds the end of one value in a text that comes in pieces.
class ValueScanner {
 public:
  // How much of `text` belongs to the value, if it ends there.
  std::optional<std::size_t> scan(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (in_string_) {
        at = pass_string(text, at);
        if (!in_string_ && depth_ == 0) return at + 1;
      } else if (const char c = text[at]; c == '"') {
        in_string_ = true;
      } else if (c == '{' || c == '[') {
        ++depth_;
      } else if (c == '}' || c == ']') {
        if (depth_ == 0) return at;
        if (--depth_ == 0) return at + 1;
      } else if (depth_ == 0 && (c == ',' || is_blank(c))) {
        return at;
      }
    }
    return std::nullopt;
  }

 private:
  // Goes as far as the next quote, and returns the last byte that it has passed.
  std::size_t pass_string(std::string_view text, std::size_t from) {
    const std::size_t stop = std::min(text.find('"', from), text.size());
    std::size_t run = stop;
    while (run > from && text[run - 1] == '\\') --run;
    const bool is_escaped = ((stop - run) % 2 == 1) != (run == from && ends_in_escape_);
    ends_in_escape_ = stop == text.size() && is_escaped;
    in_string_ = stop == text.size() || is_escaped;
    return stop;
  }

  std::uint64_t depth_ = 0;
  bool in_string_ = false;
  bool ends_in_escape_ = false;
};

}  // namespace

// Keeps what has not been passed.
bool JsonStream::read_more() {
  const std::size_t kept = end_ - at_;
  buffer_.resize(std::max(buffer_.size(), 1 + kept + piece_size_ + padding));
  std::memmove(&buffer_[1], &buffer_[at_], kept);
  dropped_ += std::exchange(at_, 1) - 1;
  const std::size_t size = source_({&buffer_[1 + kept], piece_size_});
  end_ = 1 + kept + size;
  return size > 0;
}

bool JsonStream::is_at_end() {
  for (;; ++at_) {
    if (at_ == end_ && !read_more()) return true;
    if (!is_blank(buffer_[at_])) return false;
  }
}

char JsonStream::next_visible() {
  if (is_at_end()) throw BrokenJson();
  return buffer_[at_];
}

void JsonStream::expect(char wanted) {
  if (next_visible() != wanted) throw BrokenJson();
  ++at_;
}

std::span<char> JsonStream::peek() {
  if (end_ - at_ < piece_size_ / 2) read_more();
  return {&buffer_[at_], end_ - at_};
}

std::string_view JsonStream::pass_value(std::size_t most_kept) {
  if (contains(",:]}", std::string(1, next_visible()))) throw BrokenJson();
  ValueScanner scanner;
  bool is_kept = true;
  for (std::size_t scanned = 0;;) {
    const std::string_view rest(&buffer_[at_], end_ - at_);
    if (const std::optional<std::size_t> size = scanner.scan(rest.substr(scanned))) {
      at_ += scanned + *size;
      return rest.substr(0, is_kept ? scanned + *size : 0);
    }
    is_kept = is_kept && rest.size() <= most_kept;
    scanned = is_kept ? rest.size() : 0;
    if (!is_kept) at_ = end_;
    if (!read_more()) throw BrokenJson();
  }
}

void JsonStream::each_item(char opening, char closing, const std::function<void()>& visit) {
  if (next_visible() != opening) {
    skip_value();
    return;
  }
  ++at_;
  for (bool is_first = true; next_visible() != closing; is_first = false) {
    if (!is_first) expect(',');
    next_visible();
    visit();
  }
  ++at_;
}

void JsonStream::each_member(const std::function<void(const std::string&)>& visit) {
  each_item('{', '}', [&] {
    const std::string_view quoted = take_value();
    if (!quoted.starts_with('"')) throw BrokenJson();
    const std::string key(quoted.substr(1, quoted.size() - 2));
    expect(':');
    visit(key);
  });
}

void JsonStream::each_element(const std::function<void()>& visit) { each_item('[', ']', visit); }

}  // namespace ranksight::rocprof
