#pragma once

#include <array>
#include <cstdint>

namespace ranksight::probe {

// The latest answers to a dear question. A new one takes the place of any other with its hash.
template <std::size_t KeyWords, class Value, std::size_t Size>
class Recent {
 public:
  using Key = std::array<std::uint64_t, KeyWords>;

  template <class Answer>
  const Value& get(const Key& key, Answer answer) {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : key) hash = (hash + word) * 0x9E3779B97F4A7C15;
    Entry& entry = entries_[(hash >> 40U) % Size];
    std::uint64_t difference = entry.is_used ? 0 : 1;
    for (std::size_t at = 0; at < KeyWords; ++at) difference |= entry.key[at] ^ key[at];
    if (difference != 0) [[unlikely]] {
      entry = {key, answer(), true};
    }
    return entry.value;
  }

  void forget() {
    for (Entry& entry : entries_) entry.is_used = false;
  }

 private:
  struct Entry {
    Key key{};
    Value value{};
    bool is_used = false;
  };

  std::array<Entry, Size> entries_{};
};

}  // namespace ranksight::probe
