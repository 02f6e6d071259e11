// The call paths of one thread.
#pragma once

#include <atomic>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "probe/journal/gauges.hpp"

namespace ranksight::probe {

// One thread changes it, and any may read it. That costs no more than a plain number.
template <class Number>
class Published {
 public:
  Number get() const { return value_.load(std::memory_order_relaxed); }
  void set(Number value) { value_.store(value, std::memory_order_relaxed); }
  void add(Number amount) { set(get() + amount); }

 private:
  std::atomic<Number> value_{};
};

// Shared by all threads, and never destroyed.
struct Routine {
  std::string name;
  std::uint32_t call = 0;  // its number in the journal
};

struct alignas(64) Path {
  Path* parent = nullptr;
  std::string_view name;
  Published<std::uint64_t> calls;
  Published<Ticks> local;
  Path* last_child = nullptr;  // these two guess the next call from what followed last time
  Path* next_sibling = nullptr;
  const Routine* routine = nullptr;  // none at the root
  Published<double> off_cpu;         // nanoseconds of `local` in which the CPU clock stood still
  Published<std::uint64_t> heap;     // the greatest sample, + 1; 0 for none
};

// Finds a path's child in constant time.
class PathIndex {
 public:
  // `key` stands for the name. Several children may have the same, and `is_it` tells them apart.
  template <class IsIt>
  Path* find(const Path* parent, std::uint64_t key, IsIt is_it) const {
    const std::uint64_t hash = hash_of(parent, key);
    for (std::size_t at = hash >> shift_;; at = (at + 1) & mask_) {
      const Slot& slot = slots_[at];
      if (!slot.path || (slot.hash == hash && slot.path->parent == parent && is_it(*slot.path))) return slot.path;
    }
  }

  void add(std::uint64_t key, Path& path) {
    if (4 * ++size_ > slots_.size()) {
      const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
      --shift_;
      mask_ = slots_.size() - 1;
      for (const Slot& slot : old) {
        if (slot.path) insert(slot);
      }
    }
    insert({hash_of(path.parent, key), &path});
  }

 private:
  struct Slot {
    std::uint64_t hash = 0;
    Path* path = nullptr;
  };

  // For one parent, no two keys have the same hash.
  static std::uint64_t hash_of(const Path* parent, std::uint64_t key) {
    return (key + reinterpret_cast<std::uintptr_t>(parent) * 0x2545F491) * 0x9E3779B97F4A7C15;
  }

  void insert(const Slot& slot) {
    std::size_t at = slot.hash >> shift_;
    while (slots_[at].path) at = (at + 1) & mask_;
    slots_[at] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  unsigned shift_ = 64 - 6;
  std::size_t mask_ = 63;
  std::size_t size_ = 0;
};

template <class Word>
Word word_at(const char* text) {
  Word word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

// All of a text of up to 8 bytes, or the last 8 of a longer one. With its size, it tells short texts apart.
inline std::uint64_t tail_of(std::string_view text) {
  const char* const end = text.data() + text.size();
  if (text.size() >= 8) return word_at<std::uint64_t>(end - 8);
  if (text.size() >= 4)
    return std::uint64_t{word_at<std::uint32_t>(text.data())} << 32U | word_at<std::uint32_t>(end - 4);
  if (text.empty()) return 0;
  const auto byte = [&](std::size_t at) { return std::uint64_t{static_cast<unsigned char>(text[at])}; };
  return byte(0) << 16U | byte(text.size() / 2) << 8U | byte(text.size() - 1);
}

inline std::uint64_t key_of(std::string_view name) {
  std::uint64_t key = name.size();
  for (std::size_t at = 0; at + 8 < name.size(); at += 8) {
    key = (key ^ word_at<std::uint64_t>(name.data() + at)) * 0xFF51AFD7ED558CCD;
    key ^= key >> 32U;
  }
  key ^= tail_of(name);
  return key ^ key >> 29U;
}

// A path's name is followed by a zero.
inline bool is_same_name(std::string_view of_path, const char* name) { return std::strcmp(of_path.data(), name) == 0; }

inline bool is_same_name(std::string_view one, std::string_view other) {
  if (one.size() != other.size()) return false;
  for (std::size_t at = 0; at + 8 < one.size(); at += 8) {
    if (word_at<std::uint64_t>(one.data() + at) != word_at<std::uint64_t>(other.data() + at)) return false;
  }
  return tail_of(one) == tail_of(other);
}

}  // namespace ranksight::probe
