// The seam between readers and analyses.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <functional>
#include "base/parallel.hpp"
#include "model/events.hpp"

namespace ranksight {

// The columns that a command uses. A reader may leave out the others.
struct Needs {
  bool timeline = false;
  bool transfers = false;
  bool annotations = false;
  bool totals_will_do = false;  // for stretches of the timeline

  Needs operator|(const Needs& other) const {
    return {timeline || other.timeline, transfers || other.transfers, annotations || other.annotations,
            (!timeline || totals_will_do) && (!other.timeline || other.totals_will_do)};
  }
};

// The next events of a lane. A transfer comes no later than the step that follows it.
struct Batch {
  std::span<const Step> steps{};
  std::span<const Overlap> overlaps{};
  std::span<const Transfer> transfers{};
  std::span<const Annotation> annotations{};  // in no order of time
  std::span<const PathTotal> totals{};        // in place of a stretch that the steps show as idle
  std::span<const TransferSum> sums{};        // they come outside any lane, and only if the whole run is asked for
};

// What one worker hands its events to. A lane goes whole, in order, to one sink, and only once the lane table is
// sealed. If nobody needs the timeline, transfers may also come outside any lane, at any time and in any order.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void begin_lane(LaneId /*lane*/) {}
  virtual void add(const Batch& batch) = 0;
  virtual void end_lane() {}
};

// A sink for each worker.
class Consumer {
 public:
  virtual ~Consumer() = default;

  virtual Needs needs() const = 0;
  virtual Sink& local() = 0;
};

// Runs an accumulator on every worker. An accumulator is a Sink with a constant `needs` and an associative `merge`,
// so that the result does not depend on which worker met what. It keeps references to `arguments`.
template <class Accumulator>
class Accumulated final : public Consumer {
 public:
  template <class... Arguments>
  explicit Accumulated(const Arguments&... arguments)
      : make_([&arguments...] { return std::make_unique<Accumulator>(arguments...); }), workers_(make_) {}

  Needs needs() const override { return Accumulator::needs; }
  Sink& local() override { return workers_.local(); }
  Accumulator& merged() { return workers_.merged(); }

  std::unique_ptr<Accumulator> make_empty() const { return make_(); }

 private:
  std::function<std::unique_ptr<Accumulator>()> make_;
  PerWorker<Accumulator> workers_;
};

// Several consumers fed in one pass.
class Consumers final : public Consumer, private Sink {
 public:
  explicit Consumers(std::vector<Consumer*> all) : all_(std::move(all)) {}

  Needs needs() const override {
    Needs together;
    for (const Consumer* one : all_) together = together | one->needs();
    return together;
  }
  Sink& local() override { return *this; }

 private:
  void begin_lane(LaneId lane) override {
    for (Consumer* one : all_) one->local().begin_lane(lane);
  }
  void add(const Batch& batch) override {
    for (Consumer* one : all_) one->local().add(batch);
  }
  void end_lane() override {
    for (Consumer* one : all_) one->local().end_lane();
  }

  std::vector<Consumer*> all_;
};

}  // namespace ranksight
