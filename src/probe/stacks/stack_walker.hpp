#pragma once

#include "probe/journal/recent.hpp"
#include "probe/stacks/call_cache.hpp"
#include "probe/stacks/frame_rules.hpp"
#include "probe/stacks/stack_table.hpp"

namespace ranksight::probe {

// Of the calling thread, which must be Busy.
class StackWalker {
 public:
  struct Walk {
    std::uint32_t frame = 0;  // the innermost; 0 if there is none
    bool is_in_handler = false;
    std::span<const ReturnSlot> slots{};
  };

  explicit StackWalker(StackTable& table) : table_(table) {}

  // With a return address, the frames within that call are left out.
  Walk walk(Registers registers, const Python* python, Address return_address = 0);

  SafeMemory memory;

 private:
  static constexpr std::size_t most_frames = 256;
  static constexpr std::size_t most_slots = 48;

  struct Known {
    const CodeRange* code = nullptr;
    FrameRule rule{};
  };

  struct NativeFrame {
    Address address;
    const CodeRange* code;
    Address function;
  };

  const Known& known_at(Address address);
  bool unwind(Registers& registers, Address return_address, Walk& walk);
  std::uint32_t number_frames(const Python* python, bool is_whole);
  std::uint32_t frame_of(std::uint32_t caller, const NativeFrame& frame);
  std::uint32_t frame_of(std::uint32_t caller, const ScriptFrame& frame, const Python& python);

  StackTable& table_;
  std::uint32_t generation_ = 0;
  Recent<1, Known, 1024> rules_;
  Recent<2, std::uint32_t, 2048> native_frames_;
  Recent<3, std::uint32_t, 512> script_spots_;
  Recent<2, std::uint32_t, 512> script_frames_;
  std::vector<NativeFrame> natives_;  // innermost first
  std::vector<ReturnSlot> slots_;
  std::array<ScriptFrame, most_frames> scripts_{};
};

}  // namespace ranksight::probe
