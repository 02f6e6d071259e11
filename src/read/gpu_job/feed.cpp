#include "read/gpu_job/feed.hpp"

#include "read/gpu_rows.hpp"

namespace ranksight::gpu_job {

FunctionId Feed::gpu_function(std::string_view name, GpuWork work) {
  const FunctionId function = reading_.trace.functions.intern(name);
  file_.gpu_functions[function] = work;
  return function;
}

void Feed::add_gpu_work(Process& process, LaneId stream, const Window& time, FunctionId function,
                        std::uint64_t correlation, std::uint64_t size) {
  add_call(stream, time, function, Layer::range);
  if (!reading_.needs.transfers) return;
  add_row(launched_row(stream, time.begin, correlation, size));
  if (correlation != 0) process.launched.add(correlation);
}

bool Feed::add_launch(Process& process, LaneId thread, Time begin, std::uint64_t correlation) {
  if (!reading_.needs.transfers || !process.launched.take(correlation)) return false;
  add_row(launch_row(thread, begin, correlation));
  return true;
}

void Feed::annotate(LaneId lane, const Annotation& annotation) {
  file_.session.cover({annotation.begin, annotation.end});
  reading_.trace.lanes.cover(lane, {annotation.begin, annotation.end});
  const LaneAnnotation one{lane, annotation};
  sorter_.annotate({&one, 1});
}

void Feed::flush() {
  sorter_.add(states_, rows_);
  states_.clear();
  rows_.clear();
}

}  // namespace ranksight::gpu_job
