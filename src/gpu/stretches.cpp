#include "gpu/stretches.hpp"

#include <set>

namespace ranksight {
namespace {

class StretchMaker {
 public:
  StretchMaker(const RankWork& work, const Host& host, std::span<const PathMeaning> paths)
      : work_(work), host_(host), paths_(paths) {
    constexpr std::size_t usual_stretches_an_operation = 8;
    stretches_.reserve(usual_stretches_an_operation * work.operations.size() / work.devices.size());
  }

  // Up to `end`, by the operations that have begun.
  void advance(Time end, std::uint32_t next) {
    while (now_ < end) {
      for (; !ends_.empty() && ends_.begin()->first <= now_; ends_.erase(ends_.begin()))
        running_.erase({work_.operations[ends_.begin()->second].doing, ends_.begin()->second});
      if (running_.empty()) {
        add_idleness({now_, end}, next);
      } else {
        add_work({now_, std::min(end, ends_.begin()->first)}, running_.begin()->second);
      }
    }
  }

  void start_at(Time time) { now_ = time; }

  void begin(std::uint32_t operation) {
    running_.emplace(work_.operations[operation].doing, operation);
    ends_.emplace(work_.operations[operation].time.end, operation);
  }

  std::vector<GpuStretch> take() { return std::move(stretches_); }

 private:
  void add(const GpuStretch& stretch) {
    if (stretch.time.begin >= stretch.time.end) return;
    now_ = stretch.time.end;
    const auto key = [](const GpuStretch& one) { return std::tie(one.activity, one.operation, one.peer_call); };
    if (!stretches_.empty() && key(stretches_.back()) == key(stretch)) {
      stretches_.back().time.end = now_;
    } else {
      stretches_.push_back(stretch);
    }
  }

  // Splits off the waiting, if it has a call.
  void add_with_peers(GpuStretch stretch) {
    if (stretch.peer_call != no_number) {
      GpuStretch waiting = stretch;
      waiting.activity.doing = Doing::waiting;
      waiting.time.end = stretch.time.begin = stretch.time.clamp(work_.peer_calls[stretch.peer_call].ready);
      add(waiting);
    }
    add(stretch);
  }

  // A copy is known by what asks for it.
  Activity activity_of(const GpuOperation& one) const {
    const bool is_copy = one.doing == Doing::copying || one.doing == Doing::pageable;
    const PathMeaning& launcher = paths_[raw(one.launcher)];
    if (!is_copy || launcher.operation == FunctionId::idle) return {one.doing, one.function};
    return {one.doing, launcher.operation, launcher.activity.source};
  }

  void add_work(const Window& time, std::uint32_t operation) {
    const GpuOperation& one = work_.operations[operation];
    add_with_peers({time, activity_of(one), operation, one.peer_call});
  }

  std::uint32_t peer_call_at(std::uint32_t lane, Time time) const {
    const auto after = std::ranges::upper_bound(work_.peer_calls, std::pair(lane, time), {}, [](const PeerCall& one) {
      return std::pair(one.ref.lane, one.time.begin);
    });
    if (after == work_.peer_calls.begin() || after[-1].ref.lane != lane || after[-1].time.end <= time) return no_number;
    return static_cast<std::uint32_t>(after - work_.peer_calls.begin() - 1);
  }

  void add_idleness(const Window& time, std::uint32_t next) {
    const GpuOperation coming = next == no_number ? GpuOperation{} : work_.operations[next];
    const Time issued = coming.issued == never_issued ? time.end : time.clamp(coming.issued);
    host_.for_each_piece(
        {time.begin, issued}, coming.thread, [&](const Window& piece, ContextId context, std::uint32_t lane) {
          const PathMeaning& path = paths_[raw(context)];
          const bool has_peers = path.activity.doing == Doing::moving;
          const bool is_queued = path.waits_for_gpu && coming.issued == never_issued && next != no_number;
          add_with_peers({piece, is_queued ? Activity{Doing::queued} : path.activity, next,
                          has_peers ? peer_call_at(lane, piece.begin) : no_number});
        });
    add({{issued, time.end}, coming.doing == Doing::pageable ? activity_of(coming) : Activity{Doing::queued}, next});
  }

  const RankWork& work_;
  const Host& host_;
  std::span<const PathMeaning> paths_;
  Time now_ = 0;
  std::set<std::pair<Doing, std::uint32_t>> running_;
  std::set<std::pair<Time, std::uint32_t>> ends_;
  std::vector<GpuStretch> stretches_;
};

}  // namespace

std::vector<GpuStretch> stretches_of(const RankWork& work, std::uint32_t gpu, const Window& life, const Host& host,
                                     std::span<const PathMeaning> paths) {
  StretchMaker maker(work, host, paths);
  maker.start_at(life.begin);
  for (std::uint32_t at = 0; at < work.operations.size(); ++at) {
    if (work.operations[at].gpu != gpu) continue;
    maker.advance(work.operations[at].time.begin, at);
    maker.begin(at);
  }
  maker.advance(life.end, no_number);
  return maker.take();
}

}  // namespace ranksight
