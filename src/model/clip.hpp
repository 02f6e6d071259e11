#pragma once

#include <vector>

#include "model/clock.hpp"
#include "model/sink.hpp"

namespace ranksight {

// Passes on only what lies in a window of the run's time. A stack that was there when the window began arrives as one
// `resume` step, so that the calls counted are those that begin inside.
class Clipped final : public Consumer {
 public:
  Clipped(Consumer& next, const Clocks& clocks, const Window& window);

  // A lane's clock is known only inside the lane.
  Needs needs() const override { return next_.needs() | Needs{.timeline = true}; }
  Sink& local() override { return *workers_.local().sink; }

 private:
  struct Worker {
    std::unique_ptr<Sink> sink;
  };

  Consumer& next_;
  PerWorker<Worker> workers_;
};

}  // namespace ranksight
