// The only door to threads.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace ranksight {

// The cores that this process may use, capped because login nodes are shared.
std::size_t default_workers();

// Runs `job` with that many workers at hand. Outside such a job there is one worker.
void with_workers(std::size_t count, const std::function<void()>& job);

std::size_t worker_count();

// Of the calling thread: below worker_count().
std::size_t worker_index();

// Calls body(0) to body(count - 1), started in that order. Of several exceptions, the lowest index's is thrown.
// While it waits, the calling thread takes up no other work, so it may hold a lock or per-worker state.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

// The same on no more workers than this, but at least one.
void parallel_for(std::size_t count, std::size_t most_workers, const std::function<void(std::size_t)>& body);

// Items pass through four stages. Each is told the item's slot, a number below pipeline_slots() that no other item
// in flight has.
struct Pipeline {
  std::function<bool(std::size_t)> take;     // one at a time; false when no item is left
  std::function<void(std::size_t)> prepare;  // in parallel
  std::function<void(std::size_t)> stitch;   // one at a time, in the order taken
  std::function<void(std::size_t)> finish;   // in parallel
};

std::size_t pipeline_slots();
void run_pipeline(const Pipeline& pipeline);

// One `State` per worker, made on first use.
template <class State>
class PerWorker {
 public:
  PerWorker() : PerWorker([] { return std::make_unique<State>(); }) {}
  explicit PerWorker(std::function<std::unique_ptr<State>()> make) : make_(std::move(make)), states_(worker_count()) {}

  State& local() {
    std::unique_ptr<State>& state = states_[worker_index()];
    if (!state) state = make_();
    return *state;
  }

  // Folds all states into one with `State::merge`, once the workers are done.
  State& merged() {
    State& total = local();
    for (std::unique_ptr<State>& state : states_) {
      if (!state || state.get() == &total) continue;
      total.merge(*state);
      state.reset();
    }
    return total;
  }

 private:
  std::function<std::unique_ptr<State>()> make_;
  std::vector<std::unique_ptr<State>> states_;
};

}  // namespace ranksight
