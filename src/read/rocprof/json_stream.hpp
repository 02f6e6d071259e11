#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ranksight::rocprof {

// The text ends early, or its brackets and commas cannot be followed any further.
struct BrokenJson : std::exception {};

// Walks the outer levels of a document of any size. It finds where values end, and leaves parsing them to the caller.
class JsonStream {
 public:
  // Fills its argument, unless the text ends first.
  using Source = std::function<std::size_t(std::span<char>)>;

  // This many bytes can be read after any text that is handed out. Such a text lasts until the next call.
  static constexpr std::size_t padding = 64;

  // A longer value is skipped.
  static constexpr std::size_t longest_value = std::size_t{16} << 20U;

  JsonStream(Source source, std::size_t piece_size) : source_(std::move(source)), piece_size_(piece_size) {}

  // `visit` is given each key, and must take or skip its value. Anything but an object is skipped.
  void each_member(const std::function<void(const std::string&)>& visit);

  // `visit` must take one or more elements.
  void each_element(const std::function<void()>& visit);

  // Empty if it is too long.
  std::string_view take_value() { return pass_value(longest_value); }
  void skip_value() { pass_value(0); }

  // The next piece of the text, or more. The caller may change it, and the byte before it, until its next call.
  std::span<char> peek();
  void advance(std::size_t size) { at_ += size; }

  bool is_at_end();
  std::uint64_t position() const { return dropped_ + at_ - 1; }

 private:
  bool read_more();
  char next_visible();
  void expect(char wanted);
  void each_item(char opening, char closing, const std::function<void()>& visit);
  std::string_view pass_value(std::size_t most_kept);

  Source source_;
  std::size_t piece_size_;
  std::string buffer_;
  std::size_t at_ = 1;
  std::size_t end_ = 1;
  std::uint64_t dropped_ = 0;
};

}  // namespace ranksight::rocprof
