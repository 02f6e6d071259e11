#pragma once

#include <vector>

#include "read/lane_writer.hpp"
#include "read/otf2/archive/catalogue.hpp"

namespace ranksight::otf2 {

// The records that change one location's stack. Each method takes the fields of its record.
class Calls {
 public:
  Calls(const Catalogue& catalogue, Trace& trace, LaneWriter& writer)
      : catalogue_(catalogue), trace_(trace), writer_(writer) {}

  void enter(Time time, OTF2_RegionRef region) { writer_.enter(moved_at_ = time, function_of(region)); }
  void leave(Time time, OTF2_RegionRef region) { writer_.leave(moved_at_ = time, function_of(region)); }

  // These three name a whole stack, which holds until the next. Its innermost `distance` - 1 frames are new.
  void enter_context(Time time, OTF2_CallingContextRef context, std::uint32_t distance);
  void leave_context(Time time, OTF2_CallingContextRef context);
  void sample(Time time, OTF2_CallingContextRef context, std::uint32_t distance, OTF2_InterruptGeneratorRef source);

  // When the stack last changed.
  Time moved_at() const { return moved_at_; }

  // Ends the frames that only unwinding has shown, and counts the flaws.
  void finish(const Place& place);

 private:
  FunctionId function_of(OTF2_RegionRef region) {
    const FunctionId function = catalogue_.regions.function_of(region);
    return function == FunctionId::idle ? stand_in_for(region) : function;
  }

  FunctionId stand_in_for(OTF2_RegionRef region);
  bool unwind(OTF2_CallingContextRef context);
  bool move_to(Time time, OTF2_CallingContextRef context, std::uint32_t distance);
  void leave_down_to(std::size_t depth);

  const Catalogue& catalogue_;
  Trace& trace_;
  LaneWriter& writer_;
  std::vector<FunctionId> open_;     // the stack that the last calling context named, outermost first
  std::vector<FunctionId> unwound_;  // the next one
  Time moved_at_ = 0;
  std::uint64_t nameless_ = 0;
  std::uint64_t unknown_contexts_ = 0;
  std::uint64_t samples_ = 0;
};

}  // namespace ranksight::otf2
