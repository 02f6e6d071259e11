#include "gpu/frames.hpp"

#include "base/text.hpp"
#include "gpu/names.hpp"

namespace ranksight {
namespace {

enum class FrameKind : std::uint8_t { label, runtime, users_python, other_python, operation };

// Of a function on a thread.
struct FrameMeaning {
  FrameKind kind = FrameKind::operation;
  Doing doing = Doing::host;
  bool waits_for_gpu = false;
  bool launches_kernel = false;
  bool is_aten = false;
};

FrameKind kind_of_frame(const Function& function) {
  if (function.role.is_label) return FrameKind::label;
  // XLA names a launch after its kernel.
  if (function.gpu_work != GpuWork::none || is_runtime_call(function.name)) return FrameKind::runtime;
  if (const std::optional<PythonFrame> frame = python_frame(function.name))
    return frame->is_of_library() ? FrameKind::other_python : FrameKind::users_python;
  return is_python_helper(function.name) || function.name == "record_param_comms" ? FrameKind::other_python
                                                                                  : FrameKind::operation;
}

Doing doing_in_frame(const Function& function) {
  const Role& role = function.role;
  if (role.stage == Stage::flush || role.stage == Stage::untraced || flushes_gpu_trace(function.name))
    return Doing::tracing;
  if (function.gpu_work != GpuWork::none || role.messages.launches_kernel) return Doing::host;
  if (role.category == Category::io) return loads_input(function.name) ? Doing::loading : Doing::files;
  if (saves_state(function.name)) return Doing::files;
  if (role.category == Category::communication || role.collective != Collective::none) return Doing::moving;
  return loads_input(function.name) ? Doing::loading : Doing::host;
}

FrameMeaning meaning_of_frame(const Function& function) {
  const std::string& name = function.name;
  return {kind_of_frame(function), doing_in_frame(function), waits_for_gpu(name), launches_a_kernel(name),
          name.starts_with("aten::")};
}

// An operator of ATen stands for those that it calls, as `aten::item` for `aten::_local_scalar_dense`.
void enter_frame(ContextId context, FunctionId function, std::span<const FrameMeaning> frames, PathMeaning& path) {
  const FrameMeaning& frame = frames[raw(function)];
  Activity& activity = path.activity;
  path.waits_for_gpu = path.waits_for_gpu || frame.waits_for_gpu;
  path.launches_kernel = frame.launches_kernel && path.runtime_call == ContextId::idle;
  if (frame.kind == FrameKind::label || path.runtime_call != ContextId::idle) return;
  path.is_blank = false;
  if (frame.kind == FrameKind::runtime || frame.waits_for_gpu) path.runtime_call = context;
  if (frame.kind == FrameKind::users_python) activity.source = function;
  const bool is_operation =
      frame.kind == FrameKind::operation && !(frame.is_aten && frames[raw(path.operation)].is_aten);
  if (is_operation) path.operation = function;
  if (activity.doing == Doing::host && frame.doing != Doing::host) {
    activity.doing = frame.doing;
    activity.function = function;
  } else if (activity.doing == Doing::host) {
    const bool stands_alone = frame.kind == FrameKind::runtime && activity.function == FunctionId::idle;
    if (is_operation || frame.kind == FrameKind::users_python || stands_alone) activity.function = function;
  } else if (is_operation && frame.doing == activity.doing &&
             frames[raw(activity.function)].kind != FrameKind::operation) {
    activity.function = function;  // the loader's label says more than the Python frame around it
  }
}

Doing doing_of_work(const Function& function, GpuWork work) {
  if (work == GpuWork::copy) return contains(function.name, "Pageable") ? Doing::pageable : Doing::copying;
  return is_cooperation(function.role.category) ? Doing::moving : Doing::computing;
}

// HPCToolkit's stand-ins for GPU work are frames of the path.
GpuWork work_by_stand_in(std::string_view name, GpuWork callers) {
  if (!name.starts_with("<gpu ")) return callers;
  if (name == "<gpu kernel>") return GpuWork::kernel;
  return name == "<gpu sync>" ? GpuWork::none : GpuWork::copy;
}

}  // namespace

std::vector<PathMeaning> meanings_of_paths(const Trace& trace) {
  std::vector<FrameMeaning> frames;
  frames.reserve(trace.functions.size());
  for (std::uint32_t id = 0; id < trace.functions.size(); ++id)
    frames.push_back(meaning_of_frame(trace.functions[FunctionId{id}]));
  std::vector<PathMeaning> paths(trace.contexts.size());
  std::vector<GpuWork> stand_ins(paths.size());
  for (std::uint32_t id = 1; id < paths.size(); ++id) {
    const Context& context = trace.contexts[ContextId{id}];
    const Function& function = trace.functions[context.function];
    PathMeaning& path = paths[id] = paths[raw(context.parent)];
    enter_frame(ContextId{id}, context.function, frames, path);
    stand_ins[id] = work_by_stand_in(function.name, stand_ins[raw(context.parent)]);
    const GpuWork work = std::max(function.gpu_work, stand_ins[id]);
    path.on_gpu = work == GpuWork::none ? std::nullopt : std::optional(doing_of_work(function, work));
  }
  return paths;
}

}  // namespace ranksight
