#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace ranksight {

// How far a long job is. It has stages, each of which makes passes over the run. Any thread may count.
class Progress {
 public:
  struct State {
    const char* stage;
    unsigned pass;  // from 1
    std::uint64_t done;
    std::uint64_t total;  // in any one unit; 0 where it is not known
  };

  // Called from the counting threads.
  using Listener = std::function<void(const State&)>;

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  // `stage` is a literal, such as "reading".
  void enter(const char* stage) {
    stage_ = stage;
    pass_ = 0;
  }

  void start(std::uint64_t total) {
    if (pass_ == 0 || done_ > 0) ++pass_;
    done_ = 0;
    total_ = total;
  }

  void advance(std::uint64_t amount) {
    if (listener_) listener_({stage_, pass_, done_ += amount, total_});
  }

 private:
  Listener listener_;
  std::atomic<const char*> stage_ = "reading";
  std::atomic<unsigned> pass_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<std::uint64_t> total_ = 0;
};

}  // namespace ranksight
