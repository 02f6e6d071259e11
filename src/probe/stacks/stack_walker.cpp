#include "probe/stacks/stack_walker.hpp"

namespace ranksight::probe {

const StackWalker::Known& StackWalker::known_at(Address address) {
  return rules_.get({address}, [&] {
    const CodeRange* const code = table_.code_at(address, memory);
    memory.has_failed = false;
    return Known{code, code ? FrameRule::at(address, code->frame_index, memory) : FrameRule{}};
  });
}

// Returns whether it has reached the outermost frame.
bool StackWalker::unwind(Registers& registers, Address return_address, Walk& walk) {
  constexpr Address least_code = 4096;
  bool is_within_call = return_address != 0;
  Address address = registers[program_counter];
  for (std::size_t count = 0; count < most_frames && address >= least_code; ++count) {
    const auto& [code, rule] = known_at(address);
    walk.is_in_handler = rule.returns_from_signal;
    if (!code || walk.is_in_handler) return false;
    if (!is_within_call && !code->is_recorders) natives_.push_back({address, code, rule.function});
    if (!rule.exists() || rule.is_outermost()) return rule.exists();
    const Address inner = registers[stack_pointer];
    memory.has_failed = false;
    const Address slot = rule.step_out(registers, memory);
    if (memory.has_failed || registers[stack_pointer] <= inner) return false;
    if (!is_within_call && slot != 0 && slots_.size() < most_slots)  // NOLINTNEXTLINE(performance-no-int-to-ptr)
      slots_.push_back({reinterpret_cast<const Address*>(slot), registers[program_counter]});
    is_within_call = is_within_call && registers[program_counter] != return_address;
    address = registers[program_counter] - 1;
  }
  return false;
}

std::uint32_t StackWalker::frame_of(std::uint32_t caller, const NativeFrame& frame) {
  return native_frames_.get({frame.address, caller}, [&] {
    return table_.frame_of(caller, table_.spot_of(frame.code->place_of(frame.address)));
  });
}

std::uint32_t StackWalker::frame_of(std::uint32_t caller, const ScriptFrame& frame, const Python& python) {
  const std::uint32_t spot = script_spots_.get({frame.code, frame.name, static_cast<std::uint64_t>(frame.instruction)},
                                               [&] { return table_.spot_of(python.line_of(frame, memory)); });
  return script_frames_.get({spot, caller}, [&] { return table_.frame_of(caller, spot); });
}

// The frames of scripts take the place of the interpreter's own. A compiler moves rare paths out of the evaluating
// function, so the innermost evaluation may have no native frame that is known as one.
std::uint32_t StackWalker::number_frames(const Python* python, bool is_whole) {
  std::span<const ScriptFrame> scripts = python ? python->frames(scripts_, memory) : std::span<ScriptFrame>();
  const Address evaluator = python ? python->evaluator() : 0;
  const CodeRange* const interpreter = scripts.empty() ? nullptr : known_at(evaluator).code;
  const auto evaluates = [&](const NativeFrame& one) { return interpreter && one.function == evaluator; };
  std::uint32_t frame = is_whole ? layout::no_caller : layout::unknown_caller;
  const auto add_evaluation = [&] {
    do {
      if (python) frame = frame_of(frame, scripts.back(), *python);
      scripts = scripts.first(scripts.size() - 1);
    } while (!scripts.empty() && !scripts.back().ends_evaluation);
  };
  auto surplus =
      std::ranges::count(scripts, true, &ScriptFrame::ends_evaluation) - std::ranges::count_if(natives_, evaluates);
  if (!is_whole && !scripts.empty()) {
    frame = layout::no_caller;
    for (; surplus > 0; --surplus) add_evaluation();
  }
  const auto innermost = std::ranges::find(natives_, interpreter, &NativeFrame::code);
  for (auto native = natives_.end(); native != natives_.begin();) {
    --native;
    if (native->code != interpreter) frame = frame_of(frame, *native);
    if (evaluates(*native) && !scripts.empty()) add_evaluation();
    while (native == innermost && !scripts.empty()) add_evaluation();
  }
  return frame < layout::first_frame ? 0 : frame;
}

StackWalker::Walk StackWalker::walk(Registers registers, const Python* python, Address return_address) {
  if (const std::uint32_t now = table_.generation(); std::exchange(generation_, now) != now) {
    rules_.forget();
    native_frames_.forget();
  }
  memory.forget();
  natives_.clear();
  slots_.clear();
  Walk walk;
  const bool is_whole = unwind(registers, return_address, walk);
  walk.frame = number_frames(python, is_whole);
  walk.slots = slots_;
  return walk;
}

}  // namespace ranksight::probe
