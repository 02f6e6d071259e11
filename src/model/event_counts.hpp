#pragma once

#include <cstdint>

#include "model/sink.hpp"

namespace ranksight {

struct EventCounts {
  std::uint64_t calls = 0;
  std::uint64_t samples = 0;
  std::uint64_t messages = 0;
  std::uint64_t gets = 0;
  std::uint64_t puts = 0;

  void add(const Batch& batch);
  void merge(const EventCounts& other);
};

}  // namespace ranksight
