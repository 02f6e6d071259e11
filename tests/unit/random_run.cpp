#include "unit/random_run.hpp"

#include <fcntl.h>

#include <filesystem>
#include <random>

#include "read/lane_sorter.hpp"
#include "read/lane_writer.hpp"
#include "store/index_writer.hpp"

namespace ranksight::testing {
namespace {

class RunMaker {
 public:
  RunMaker(const RunShape& shape, Reading& reading) : shape_(shape), reading_(reading), random_(shape.seed) {
    const std::uint64_t functions = below(4) == 0 ? 300 : 1 + below(6);
    for (std::uint64_t left = functions; left > 0; --left) {
      functions_.push_back(reading.trace.functions.intern(left == 2 ? "MPI_Barrier" : "f" + std::to_string(left)));
    }
    start_ = below(2) == 0 ? 1'700'000'000'000'000'000 : -500;
    scale_ = std::uint64_t{1} << below(12);
    for (std::uint64_t left = 1 + below(7); left > 0; --left) {
      lanes_.push_back(reading.trace.lanes.add(
          {.rank = static_cast<Rank>(2 * below(4)), .thread = static_cast<std::int64_t>(left)}));
    }
  }

  void write_samples() {
    Trace& trace = reading_.trace;
    trace.timeline = Timeline::sampled;
    std::vector<ContextId> contexts = {ContextId::idle};
    while (contexts.size() < 3 * functions_.size())
      contexts.push_back(trace.contexts.child(any_of(contexts), any_of(functions_)));
    trace.lanes.seal();
    for (const LaneId lane : lanes_) {
      LaneWriter writer(reading_, lane);
      Time time = start_;
      for (std::uint64_t left = event_count(); left > 0; --left) writer.sample(time += gap(), any_of(contexts));
      writer.finish();
    }
  }

  void write_states() {
    LaneSorter sorter(reading_);
    for (const LaneId lane : lanes_) {
      std::vector<LaneState> states;
      std::vector<Transfer> sends;
      std::vector<std::size_t> open;
      Time time = start_;
      for (std::uint64_t left = event_count(); left > 0 || !open.empty(); left -= left > 0 ? 1 : 0) {
        time += gap();
        if (below(8) == 0) sends.push_back({.time = time, .began = time, .bytes = below(99), .lane = lane, .peer = 2});
        if (left > 0 && below(4) >= open.size()) {
          open.push_back(states.size());
          states.push_back({lane, {time, time, any_of(functions_)}});
        } else if (!open.empty()) {
          if (below(40) == 0) std::swap(open.front(), open.back());
          states[open.back()].state.end = time;
          open.pop_back();
        }
      }
      sorter.add(states, sends);
    }
    sorter.write_lanes();
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  std::uint64_t event_count() { return below(6) == 0 ? 0 : below(shape_.most_events); }

  template <class Item>
  Item any_of(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

  Time gap() {
    if (below(4 * shape_.most_events) == 0) return 7'200'000'000'000;
    return below(5) == 0 ? 0 : static_cast<Time>(below(4 * scale_));
  }

  RunShape shape_;
  Reading& reading_;
  std::mt19937_64 random_;
  std::vector<FunctionId> functions_;
  std::vector<LaneId> lanes_;
  Time start_ = 0;
  std::uint64_t scale_ = 1;
};

}  // namespace

void write_random_run(const RunShape& shape, Reading& reading) {
  RunMaker maker(shape, reading);
  if (shape.sampled) {
    maker.write_samples();
  } else {
    maker.write_states();
  }
}

StoredRun::StoredRun(const RunShape& shape, const Setup& setup)
    : plain({}, [&](Reading& reading) { write_random_run(shape, reading); }) {
  const File output(::open(file.path().c_str(), O_RDWR | O_CLOEXEC), file.path());
  with_workers(setup.workers, [&] {
    const Workspace workspace{setup.memory, std::filesystem::temp_directory_path()};
    Progress progress;
    ContainerWriter writer(output);
    const auto read = [&](Trace& trace, Consumer& consumer) {
      Reading reading{trace, consumer, workspace, progress};
      write_random_run(shape, reading);
    };
    write_index(read, workspace, progress, writer);
    writer.seal();
  });
  index = std::make_unique<Index>(output);
}

}  // namespace ranksight::testing
