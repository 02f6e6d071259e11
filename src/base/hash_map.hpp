#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "base/integers.hpp"

namespace ranksight {

struct IntegerHash {
  std::size_t operator()(std::uint64_t key) const { return mix_bits(key); }
};

// Insertion invalidates references, and iteration order must never reach the output.
template <class Value>
using IntegerMap = tsl::robin_map<std::uint64_t, Value, IntegerHash>;

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

// Remembers a value per text. A look-up of known text allocates nothing.
template <class Value>
class TextMap {
 public:
  TextMap() = default;
  TextMap(const TextMap&) = delete;
  TextMap& operator=(const TextMap&) = delete;

  // The value for `text`, from `make()` the first time.
  template <class Make>
  Value get(std::string_view text, Make make) {
    if (const auto found = values_.find(text); found != values_.end()) return found->second;
    Value value = make();
    values_.emplace(keep(text), value);
    return value;
  }

  const Value* find(std::string_view text) const {
    const auto found = values_.find(text);
    return found == values_.end() ? nullptr : &found->second;
  }

 private:
  struct Hash {
    std::size_t operator()(std::string_view text) const { return hash_bytes(text); }
  };

  // Keys lie back to back, so that many of them share the processor's cache well.
  std::string_view keep(std::string_view text) {
    if (keys_.empty() || keys_.back().capacity() - keys_.back().size() < text.size()) {
      keys_.emplace_back().reserve(std::max<std::size_t>(text.size(), 4096));
    }
    std::string& page = keys_.back();
    return std::string_view(page.append(text)).substr(page.size() - text.size());
  }

  tsl::robin_map<std::string_view, Value, Hash, std::equal_to<>, std::allocator<std::pair<std::string_view, Value>>,
                 true>
      values_;
  std::deque<std::string> keys_;
};

}  // namespace ranksight
