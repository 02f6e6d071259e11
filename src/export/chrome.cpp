#include <fmt/format.h>

#include <array>
#include <deque>

#include "base/json_text.hpp"
#include "export/absences.hpp"
#include "export/exports.hpp"
#include "model/unrecorded.hpp"

namespace ranksight {
namespace {

// By GpuWork, as PyTorch has them.
constexpr auto categories_on_gpu = std::to_array<std::string_view>({"gpu_user_annotation", "kernel", "gpu_memcpy"});

std::string microseconds_text(Time time) {
  return fmt::format("{}{}.{:03}", time < 0 ? "-" : "", std::abs(time) / 1000, std::abs(time) % 1000);
}

class ChromeWriter final : public CallListener {
 public:
  ChromeWriter(const Cut& cut, Output& output)
      : cut_(cut), trace_(cut.index.trace()), output_(output), absences_(cut) {}

  void write_lane(LaneId id) {
    const Lane& lane = trace_.lanes[lane_ = id];
    const std::string name = lane.name.empty() ? fmt::format("thread {}", lane.thread) : lane.name;
    if (trace_.lanes.lanes_at(trace_.lanes.position_of(lane.rank)).front() == id)
      event(id, fmt::format(R"("ph":"M","name":"process_name","args":{{"name":"rank {}"}})", lane.rank));
    event(id, fmt::format(R"("ph":"M","name":"thread_name","args":{{"name":{}}})", json_string(name)));
    if (id == cut_.lanes.front() && cut_.lacks_ranks()) {
      const Time start = cut_.start_of(id) + cut_.shift_of(id);
      write_call(missing_ranks_name, name_of(Category::overhead), start, start);
    }
    const std::vector<Absence> absences = absences_.of(id);
    absent_.assign(absences.begin(), absences.end());
    walk_calls(cut_, id, *this);
    write_absences_until(Window{}.end);
  }

  void begin(FunctionId /*function*/, Time time) override { write_absences_until(time); }

  // Of calls with the same times, a reader takes the first for the outer.
  void end(std::span<const WholeCall> calls) override {
    for (std::size_t at = calls.size(); at-- > 0;) {
      const Function& function = trace_.functions[calls[at].function];
      const std::string_view on_gpu = categories_on_gpu.at(raw(function.gpu_work));
      if (function.name == missing_ranks_name) continue;
      write_call(function.name, trace_.lanes[lane_].kind == LaneKind::gpu ? on_gpu : name_of(function.role.category),
                 calls[at].begin, calls[at].end);
    }
    write_absences_until(calls.front().end);
  }

  // Each end of a flow lies within its call, so that a viewer ties it to that. But no flow runs backwards: clock repair
  // may have a receive end just as its send begins, and leaves more where clocks drift.
  void write_messages(const Graph& graph) {
    const auto is_exported = [&](LaneId lane, Time time) {
      return std::ranges::binary_search(cut_.lanes, lane) && cut_.window.contains(time);
    };
    std::uint64_t flows = 0;
    graph.for_each_call([&](const CallRef& ref, const SyncCall& receive) {
      for (const Edge& edge : graph.edges_of(ref)) {
        const LaneId from = trace_.lanes.all()[edge.cause.lane];
        const LaneId to = trace_.lanes.all()[ref.lane];
        const Time sent = graph[edge.cause].begin + cut_.shift_of(from);
        const Time received = std::max(sent, std::max(receive.begin, receive.end - 1) + cut_.shift_of(to));
        if (edge.type != EdgeType::message || !is_exported(from, sent) || !is_exported(to, received)) continue;
        const std::string flow = fmt::format(R"("name":"message","cat":"message","id":{})", ++flows);
        event(from, fmt::format(R"("ph":"s",{},"ts":{})", flow, microseconds_text(sent)));
        event(to, fmt::format(R"("ph":"f","bp":"e",{},"ts":{})", flow, microseconds_text(received)));
      }
    });
  }

 private:
  void write_call(std::string_view name, std::string_view category, Time begin, Time end) {
    event(lane_, fmt::format(R"("ph":"X","name":{},"cat":"{}","ts":{},"dur":{})", json_string(name), category,
                             microseconds_text(begin), microseconds_text(end - begin)));
  }

  // An absence is cut wherever a call begins or ends, so that each piece is innermost and none overlaps a call.
  void write_absences_until(Time time) {
    while (!absent_.empty() && absent_.front().begin < time) {
      Absence& first = absent_.front();
      const Time end = std::min(first.end, time);
      write_call(first.is_flush ? flush_name : untraced_name, name_of(Category::overhead), first.begin, end);
      first.begin = end;
      if (end == first.end) absent_.pop_front();
    }
  }

  void event(LaneId id, std::string_view members) {
    const Lane& lane = trace_.lanes[id];
    output_.write(fmt::format(R"({}{{"pid":{},"tid":{},{}}})", std::exchange(separator_, ",\n"), lane.rank, lane.number,
                              members));
  }

  const Cut& cut_;
  const Trace& trace_;
  Output& output_;
  Absences absences_;
  LaneId lane_{};
  std::deque<Absence> absent_;  // what is yet to be written of the lane's
  std::string_view separator_ = "\n";
};

}  // namespace

void export_chrome(const Cut& cut, const Graph& graph, Output& output) {
  // The reader knows our own exports by their first key.
  output.write(R"({"ranksightExport":1,"displayTimeUnit":"ns","traceEvents":[)");
  ChromeWriter writer(cut, output);
  for (const LaneId lane : cut.lanes) writer.write_lane(lane);
  writer.write_messages(graph);
  output.write("\n]}\n");
}

}  // namespace ranksight
