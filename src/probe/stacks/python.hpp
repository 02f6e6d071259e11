// The frames of CPython, which has no interface for a signal handler. They are read from its memory.
#pragma once

#include <optional>
#include <span>

#include "probe/stacks/safe_memory.hpp"

namespace ranksight::probe {

struct ScriptFrame {
  Address code = 0;
  Address name = 0;  // tells a code object from an earlier one at its address
  std::int64_t instruction = 0;
  bool ends_evaluation = false;  // it is the outermost of those that one native frame runs
};

struct ScriptLine {
  std::string function;
  std::string file;
  std::int64_t line = 0;
};

class Python {
 public:
  // Empty if the process has none, or else `unknown_version` is set. Not from a signal handler.
  static std::optional<Python> find(std::string& unknown_version);

  // The native function that runs scripts.
  Address evaluator() const { return evaluator_; }

  // Of the calling thread, innermost first.
  std::span<ScriptFrame> frames(std::span<ScriptFrame> room, SafeMemory& memory) const;

  // Differs between two of the thread's stacks. Only within a call from the interpreter, where its frames hold still.
  std::uint64_t fingerprint() const;
  std::uint64_t fingerprint(SafeMemory& memory) const;

  ScriptLine line_of(const ScriptFrame& frame, SafeMemory& memory) const;

 private:
  struct Offsets;

  template <class Memory, class Visit>
  void for_each_frame(Memory& memory, Visit visit) const;
  template <class Memory>
  std::uint64_t hash_of_frames(Memory& memory) const;
  std::string text_at(Address string, SafeMemory& memory) const;

  const Offsets* offsets_ = nullptr;
  void* (*thread_state_)() = nullptr;
  Address evaluator_ = 0;
  Address code_type_ = 0;
};

}  // namespace ranksight::probe
