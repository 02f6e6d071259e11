#include "base/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <numeric>

#include "base/memory_limit.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_default_workers = 16;

std::atomic<std::size_t> workers_at_hand = 1;

// Hands out the slot freed last, whose buffers are most likely still in the cache.
class SlotPool {
 public:
  explicit SlotPool(std::size_t count) : free_(count) { std::iota(free_.rbegin(), free_.rend(), 0); }

  std::size_t acquire() {
    const std::scoped_lock lock(mutex_);
    const std::size_t slot = free_.back();
    free_.pop_back();
    return slot;
  }

  void release(std::size_t slot) {
    const std::scoped_lock lock(mutex_);
    free_.push_back(slot);
  }

 private:
  std::mutex mutex_;
  std::vector<std::size_t> free_;
};

}  // namespace

std::size_t default_workers() {
  return std::min(static_cast<std::size_t>(tbb::info::default_concurrency()), most_default_workers);
}

void with_workers(std::size_t count, const std::function<void()>& job) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena arena(static_cast<int>(count));
  const auto restore = [before = workers_at_hand.exchange(count)](auto* workers) { *workers = before; };
  const std::unique_ptr<std::atomic<std::size_t>, decltype(restore)> guard(&workers_at_hand, restore);
  arena.execute(job);
}

std::size_t worker_count() { return workers_at_hand; }

std::size_t worker_index() {
  return worker_count() == 1 ? 0 : static_cast<std::size_t>(tbb::this_task_arena::current_thread_index());
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) { parallel_for(count, count, body); }

void parallel_for(std::size_t count, std::size_t most_workers, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_index = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        note_jump();
        body(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed_index) failure = std::current_exception();
        failed_index = std::min(failed_index, index);
      }
    }
  };
  if (const std::size_t team = std::min({count, most_workers, worker_count()}); team <= 1) {
    work();
  } else {
    tbb::this_task_arena::isolate([&] {
      tbb::task_group helpers;
      for (std::size_t helper = 1; helper < team; ++helper) helpers.run(work);
      helpers.run_and_wait(work);
    });
  }
  if (failure) std::rethrow_exception(failure);
}

std::size_t pipeline_slots() { return 2 * worker_count(); }

void run_pipeline(const Pipeline& pipeline) {
  if (worker_count() == 1) {
    while (pipeline.take(0)) {
      pipeline.prepare(0);
      pipeline.stitch(0);
      pipeline.finish(0);
    }
    return;
  }
  SlotPool slots(pipeline_slots());
  const auto take = [&](tbb::flow_control& control) {
    const std::size_t slot = slots.acquire();
    if (!pipeline.take(slot)) control.stop();
    return slot;
  };
  const auto pass = [](tbb::filter_mode mode, const std::function<void(std::size_t)>& stage) {
    return tbb::make_filter<std::size_t, std::size_t>(mode, [&stage](std::size_t slot) {
      stage(slot);
      return slot;
    });
  };
  const auto finish = [&](std::size_t slot) {
    pipeline.finish(slot);
    slots.release(slot);
  };
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_pipeline(pipeline_slots(),
                           tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, take) &
                               pass(tbb::filter_mode::parallel, pipeline.prepare) &
                               pass(tbb::filter_mode::serial_in_order, pipeline.stitch) &
                               tbb::make_filter<std::size_t, void>(tbb::filter_mode::parallel, finish));
  });
}

}  // namespace ranksight
