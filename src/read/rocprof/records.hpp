// What the JSON of one process holds, as far as it is used. Its command line and its settings are never read.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/hash_map.hpp"
#include "model/ids.hpp"

namespace ranksight::rocprof {

// The array that a record is in.
enum class Section : std::uint8_t { kernel, copy, marker, library, hip, hsa };

struct Record {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t correlation = 0;
  std::uint64_t thread = 0;
  std::uint64_t kind = 0;  // these two name a call
  std::uint64_t operation = 0;
};

struct GpuRecord : Record {
  std::uint64_t agent = 0;  // a copy's destination
  std::uint64_t source = 0;
  std::uint64_t stream = 0;  // 0 if unknown
  std::uint64_t queue = 0;
  std::uint64_t kernel = 0;
  std::uint64_t size = 0;  // a kernel's threads, or a copy's bytes
};

struct Metadata {
  std::string host;
  std::uint64_t pid = 0;
  std::optional<Time> began;
  std::optional<Time> ended;
};

struct Tables {
  IntegerMap<std::optional<std::int32_t>> gpus;  // of each agent: its number, unless it is a CPU
  std::int32_t gpu_count = 0;
  IntegerMap<std::string> kernels;
  std::vector<std::vector<std::string>> operations;           // by kind
  std::deque<std::pair<std::uint64_t, FunctionId>> messages;  // of markers, by correlation
};

}  // namespace ranksight::rocprof
