#pragma once

#include <deque>
#include <vector>

#include "base/hash_map.hpp"

namespace ranksight::mpe {

// A value for each of a log's ids, which are mostly small but can be anything. Values never move.
template <class Value>
class IdMap {
 public:
  IdMap() = default;
  IdMap(const IdMap&) = delete;
  IdMap& operator=(const IdMap&) = delete;

  Value* find(std::int64_t id) const {
    const auto key = static_cast<std::uint64_t>(id);
    if (key < small_.size()) return small_[key];
    const auto found = large_.find(key);
    return found == large_.end() ? nullptr : found->second;
  }

  // Hides any earlier value of `id`.
  Value& add(std::int64_t id, Value value) {
    const auto key = static_cast<std::uint64_t>(id);
    if (key < small_limit && key >= small_.size()) small_.resize(key + 1);
    Value*& slot = key < small_limit ? small_[key] : large_[key];
    slot = &values_.emplace_back(std::move(value));
    return *slot;
  }

  // In the order of `add`.
  const std::deque<Value>& values() const { return values_; }

 private:
  static constexpr std::uint64_t small_limit = 65'536;

  std::vector<Value*> small_;
  IntegerMap<Value*> large_;
  std::deque<Value> values_;
};

}  // namespace ranksight::mpe
