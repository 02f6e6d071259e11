// How to get from a frame to its caller's, by the tables that the x86-64 ABI has every function carry for exceptions.
#pragma once

#include "probe/stacks/safe_memory.hpp"

namespace ranksight::probe {

// By DWARF's numbers.
using Registers = std::array<Address, 17>;
constexpr std::uint8_t stack_pointer = 7;
constexpr std::uint8_t program_counter = 16;

// Those that a function has to give back as it got them: rbx, rbp, r12 to r15, and the return address.
constexpr std::array<std::uint8_t, 7> kept_registers = {3, 6, 12, 13, 14, 15, program_counter};

struct FrameRule {
  // A register, or the caller's stack pointer, plus an offset.
  struct Place {
    static constexpr std::uint8_t of_caller = 17;
    static constexpr std::uint8_t unchanged = 18;
    static constexpr std::uint8_t unknown = 19;

    std::int32_t offset = 0;
    std::uint8_t base = unchanged;
    bool is_in_memory = false;  // the value is stored there
  };

  // `index` is the module's .eh_frame_hdr. For a return address, ask about the byte before it.
  static FrameRule at(Address address, Address index, SafeMemory& memory);

  bool exists() const { return callers_stack.base < Place::of_caller; }
  bool is_outermost() const { return kept.back().base == Place::unknown; }

  // Returns where the return address is stored, or 0.
  Address step_out(Registers& registers, SafeMemory& memory) const;

  Address function = 0;  // its start
  Place callers_stack{.base = Place::unknown};
  std::array<Place, kept_registers.size()> kept{};
  bool returns_from_signal = false;
};

}  // namespace ranksight::probe
