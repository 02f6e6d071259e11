#include "read/otf2/archive/calls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/limits.hpp"
#include "read/flaws.hpp"

namespace ranksight::otf2 {
namespace {

constexpr Flaw nameless_region{"undefined_region", "record", "of a region without a name, shown as \"region NUMBER\""};
constexpr Flaw sampled_calls{"sampled_calls", "sample",
                             "read as calls, so the times and counts of sampled functions are estimates"};

}  // namespace

FunctionId Calls::stand_in_for(OTF2_RegionRef region) {
  ++nameless_;
  return trace_.functions.intern(fmt::format("region {}", region));
}

// False if the definitions break off or go in a circle.
bool Calls::unwind(OTF2_CallingContextRef context) {
  const auto& contexts = catalogue_.definitions.calling_contexts;
  unwound_.clear();
  while (context != OTF2_UNDEFINED_CALLING_CONTEXT) {
    const Definitions::CallingContext* const frame = look_up(contexts, context);
    if (!frame || unwound_.size() == contexts.size()) return false;
    unwound_.push_back(function_of(frame->region));
    depth_limit.check(unwound_.size());
    context = frame->parent;
  }
  std::ranges::reverse(unwound_);
  return true;
}

bool Calls::move_to(Time time, OTF2_CallingContextRef context, std::uint32_t distance) {
  writer_.cover(time);
  if (!unwind(context)) {
    ++unknown_contexts_;
    return false;
  }
  auto kept = static_cast<std::size_t>(std::ranges::mismatch(open_, unwound_).in1 - open_.begin());
  if (distance > 0 && distance <= unwound_.size() + 1) kept = std::min(kept, unwound_.size() + 1 - distance);
  moved_at_ = time;
  leave_down_to(kept);
  for (const FunctionId function : std::span(unwound_).subspan(kept)) writer_.enter(time, function);
  std::swap(open_, unwound_);
  return true;
}

void Calls::leave_down_to(std::size_t depth) {
  for (; open_.size() > depth; open_.pop_back()) writer_.leave(moved_at_, open_.back());
}

void Calls::enter_context(Time time, OTF2_CallingContextRef context, std::uint32_t distance) {
  move_to(time, context, distance == OTF2_UNDEFINED_UINT32 ? 2 : std::max(distance, 2U));
}

void Calls::leave_context(Time time, OTF2_CallingContextRef context) {
  if (move_to(time, context, 1) && !open_.empty()) leave_down_to(open_.size() - 1);
}

void Calls::sample(Time time, OTF2_CallingContextRef context, std::uint32_t distance,
                   OTF2_InterruptGeneratorRef /*source*/) {
  if (move_to(time, context, distance)) ++samples_;
}

void Calls::finish(const Place& place) {
  leave_down_to(0);
  trace_.diagnostics.note(nameless_region, place, nameless_);
  trace_.diagnostics.note(flaws::damaged_record, place, unknown_contexts_);
  trace_.diagnostics.note(sampled_calls, place, samples_);
}

}  // namespace ranksight::otf2
