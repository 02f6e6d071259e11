// What the GPU makers' profilers record: files that hold processes, which have threads and streams.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "base/hash_map.hpp"
#include "base/input.hpp"
#include "model/functions.hpp"
#include "model/lanes.hpp"

namespace ranksight::gpu_job {

constexpr Rank highest_rank = Rank{1} << 30U;
constexpr bool is_rank(std::int64_t number) { return number >= 0 && number <= highest_rank; }

// The correlation ids of kernels and copies whose calls have not been met yet. They lie close, so each takes a bit.
class Correlations {
 public:
  void add(std::uint64_t id) { words_[id / 64] |= bit_of(id); }

  // Whether it was there.
  bool take(std::uint64_t id) {
    const auto found = words_.find(id / 64);
    if (found == words_.end() || (found->second & bit_of(id)) == 0) return false;
    found.value() &= ~bit_of(id);
    return true;
  }

 private:
  static std::uint64_t bit_of(std::uint64_t id) { return std::uint64_t{1} << (id % 64); }

  IntegerMap<std::uint64_t> words_;
};

struct Stream {
  enum class Kind : std::uint8_t {
    stream,
    queue,      // of the hardware, for kernels whose stream is not known
    copies_in,  // these three are for copies whose stream is not known
    copies_out,
    copies_across,
  };

  std::int32_t device = 0;
  Kind kind = Kind::stream;
  std::int64_t number = 0;

  auto operator<=>(const Stream&) const = default;
};

struct Process {
  std::int64_t pid = 0;
  std::string host{};
  std::optional<Rank> rank{};  // at first only if MPI tells it
  std::map<std::int64_t, LaneId> threads{};
  std::map<Stream, LaneId> streams{};
  Correlations launched{};

  // These add the lane when it is first asked for.
  LaneId lane_of_thread(std::int64_t tid, LaneTable& lanes);
  LaneId lane_of_stream(const Stream& stream, LaneTable& lanes);

  bool has_lanes() const { return !threads.empty() || !streams.empty(); }
};

struct ProfiledFile {
  const Input* input = nullptr;
  std::map<std::uint64_t, Process> processes{};
  std::optional<Rank> launchers_rank{};
  Rank world_size = 0;  // 0 if unknown
  std::string clock{};  // files that agree in this have exactly the same clock
  Extent session{};     // while the profiler was on
  std::map<FunctionId, GpuWork> gpu_functions{};
};

}  // namespace ranksight::gpu_job
