// Clocks and a heap that a test moves by hand.
#include "probe/journal/gauges.hpp"

namespace {

ranksight::probe::Nanoseconds wall = 1'000'000'000;
ranksight::probe::Nanoseconds cpu = 0;
std::uint64_t heap = 0;

}  // namespace

extern "C" {

void script_start() {
  ranksight::probe::replace_gauges({[] { return wall; }, [](bool /*of_process*/) { return cpu; }, [] { return heap; }});
}

void script_work(std::int64_t wall_ms, std::int64_t cpu_ms) {
  wall += wall_ms * 1'000'000;
  cpu += cpu_ms * 1'000'000;
}

void script_heap(std::uint64_t kibibytes) { heap = kibibytes * 1024; }
}
