// What is measured of a GPU job, as plain values. Ranks are named by their position in LaneTable::ranks.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "causes/ledger.hpp"

namespace ranksight {

// What a GPU does, or else why it is idle. Of several at a time, the first counts.
enum class Doing : std::uint8_t {
  computing,
  waiting,  // for another rank, in a kernel or in a call of its host
  moving,   // data between ranks, the same
  copying,
  pageable,  // a copy that goes through the host's staging buffers
  loading,   // the host waits for input
  files,
  tracing,
  host,    // the host has yet to launch the next work
  queued,  // that is launched, and has not begun
};
constexpr std::size_t doing_count = 10;

constexpr Cause cause_of(Doing doing) {
  constexpr std::array<Cause, doing_count> causes = {Cause::useful, Cause::imbalance, Cause::transfer, Cause::transfer,
                                                     Cause::launch, Cause::input,     Cause::io,       Cause::tracing,
                                                     Cause::launch, Cause::launch};
  return causes.at(raw(doing));
}

// It is the rank's own doing, and so may be what others wait for.
constexpr bool is_load(Doing doing) {
  return doing != Doing::waiting && doing != Doing::moving && doing != Doing::tracing;
}

// A kernel, or the operator or function of the host that a GPU waits for.
struct Activity {
  Doing doing = Doing::computing;
  FunctionId function = FunctionId::idle;
  FunctionId source = FunctionId::idle;  // the innermost Python frame of the user's own

  auto operator<=>(const Activity&) const = default;
};

struct KernelCount {
  std::uint64_t launches = 0;
  Int128 size = 0;  // their threads, or a copy's bytes; 0 if unknown
  Time time = 0;
};

// Of one GPU, in its judged time.
struct GpuLoad {
  std::uint32_t rank = 0;
  std::int32_t device = 0;
  bool shares_rank = false;  // with other GPUs
  std::vector<std::uint32_t> lanes{};
  std::map<Activity, Time> activities{};
  std::map<FunctionId, KernelCount> kernels{};  // and copies
  std::vector<Time> load_by_step{};

  Time load() const;
};

// The calls of one place at which a host waits for its GPU.
struct Stall {
  Activity place{};
  std::uint64_t calls = 0;
  Int128 idle_after = 0;  // for lack of launches, until the host's next such call
};

// The kernels, or the host's calls, of one name. Times are sums over the GPUs.
struct CollectiveUse {
  std::string name{};
  std::uint64_t calls = 0;
  std::uint64_t unfollowed = 0;  // some whom they wait for are not in the trace, so that counts as moving data
  Int128 bytes = 0;              // 0 if unknown
  double bus_bytes = 0;          // what a GPU's link carries of those, as nccl-tests count it
  Int128 waiting = 0;
  Int128 moving = 0;
  Int128 exposed_waiting = 0;  // while the GPU does not compute
  Int128 exposed_moving = 0;

  // In MiB/s.
  std::optional<double> bus_bandwidth() const;
};

struct KernelShare {
  std::string name{};  // of a class of kernels, or of the operator that launches them
  std::uint64_t launches = 0;
  Int128 time = 0;
};

// Each by falling time.
struct GpuTables {
  std::vector<GpuUse> gpus{};  // by rank and device
  std::vector<KernelShare> classes{};
  std::vector<KernelShare> operators{};  // none if the trace does not tie kernels to the host
  std::vector<CollectiveUse> collectives{};
};

struct GpuFacts {
  std::vector<GpuLoad> loads{};
  std::vector<Stall> stalls{};  // by falling idleness
  GpuTables tables{};
  std::size_t steps = 1;
  std::optional<Window> usual_step{};  // in the run's time
  bool has_messages = false;           // between GPUs, as in a pipeline
  bool has_python_frames = false;
  Int128 long_host_gaps = 0;  // idleness for the host in gaps that no string of launches explains
  Int128 free_computing = 0;  // behind which no communication hides yet

  // Over all GPUs.
  Int128 time_of(Doing doing) const;
};

// What is changed when a GPU job is played again.
struct GpuCure {
  // The part that is taken out of some time of the GPU at this place in `loads`; below 0 to add.
  std::function<double(std::size_t gpu, std::size_t step, const Activity& activity)> relief{};
  bool has_ideal_network = false;
  bool never_synchronises = false;
};

class GpuPricer {
 public:
  virtual ~GpuPricer() = default;

  // How much shorter the run is with it.
  virtual Time saving(const GpuCure& cure) const = 0;
};

// It takes out all time of these kinds.
GpuCure cure_without(std::vector<Doing> doings);

// The same load on each GPU in each step.
GpuCure even_load(const GpuFacts& facts);

}  // namespace ranksight
