#include "probe/stacks/frame_rules.hpp"

namespace ranksight::probe {
namespace {

using Place = FrameRule::Place;

class TableReader {
 public:
  TableReader(SafeMemory& memory, Address start) : at(start), memory_(memory) {}

  template <class Value>
  Value fixed() {
    at += sizeof(Value);
    return memory_.get<Value>(at - sizeof(Value));
  }
  std::uint8_t byte() { return fixed<std::uint8_t>(); }

  std::uint64_t unsigned_number() { return static_cast<std::uint64_t>(number(false)); }
  std::int64_t signed_number() { return number(true); }

  Address pointer(std::uint8_t encoding) {
    constexpr unsigned from_here = 0x10;
    const Address base = (encoding & 0x70U) == from_here ? at : 0;
    switch (encoding & 0x0FU) {
      case 0x01:
      case 0x09:
        return base + static_cast<Address>(number((encoding & 0x08U) != 0));
      case 0x02:
      case 0x0A:
        return base + fixed<std::uint16_t>();
      case 0x03:
        return base + fixed<std::uint32_t>();
      case 0x0B:
        return base + static_cast<Address>(fixed<std::int32_t>());
      default:
        return base + fixed<Address>();
    }
  }

  Address at;

 private:
  std::int64_t number(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 57; shift += 7) {
      const std::uint8_t part = byte();
      value |= std::uint64_t{part & 0x7FU} << shift;
      if (part >= 0x80) continue;
      return static_cast<std::int64_t>(is_signed && part >= 0x40 ? value | ~std::uint64_t{0} << (shift + 7) : value);
    }
    return 0;
  }

  SafeMemory& memory_;
};

// What the entries of many functions share.
struct CommonEntry {
  CommonEntry(SafeMemory& memory, Address start) {
    TableReader in(memory, start);
    end = start + 4 + in.fixed<std::uint32_t>();
    in.at += 5;  // its id and version
    std::array<char, 8> letters{};
    for (std::size_t count = 0; count < letters.size() && (letters.at(count) = in.fixed<char>()) != '\0';) ++count;
    code_unit = in.unsigned_number();
    data_unit = in.signed_number();
    in.byte();
    has_extras = letters.front() == 'z';
    const std::uint64_t extras = has_extras ? in.unsigned_number() : 0;
    program = in.at + extras;
    for (const char letter : letters) {
      if (letter == 'L') in.byte();
      if (letter == 'P') in.pointer(in.byte());
      if (letter == 'R') encoding = in.byte();
      is_of_signals = is_of_signals || letter == 'S';
    }
  }

  Address program = 0;
  Address end = 0;
  std::uint64_t code_unit = 1;
  std::int64_t data_unit = 1;
  std::uint8_t encoding = 0;
  bool has_extras = false;
  bool is_of_signals = false;
};

// Runs the instructions of DWARF's section 6.4.2, as far as one address.
class RuleProgram {
 public:
  RuleProgram(SafeMemory& memory, const CommonEntry& common, Address function, Address wanted)
      : in_(memory, common.program), common_(common), location_(function), wanted_(wanted) {
    rule_.function = function;
    rule_.returns_from_signal = common.is_of_signals;
    run_to(common.end);
    initial_ = rule_;
  }

  FrameRule run(Address begin, Address end) {
    in_.at = begin;
    run_to(end);
    return rule_;
  }

 private:
  void run_to(Address end) {
    constexpr Address longest_program = 1U << 20U;
    end = std::min(end, in_.at + longest_program);
    while (in_.at < end && location_ <= wanted_) {
      const std::uint8_t instruction = in_.byte();
      const std::uint8_t operand = instruction & 0x3FU;
      if (instruction < 0x40) {
        run_extended(instruction);
      } else if (instruction < 0x80) {
        location_ += operand * common_.code_unit;
      } else {
        instruction < 0xC0 ? save(operand, static_cast<std::int64_t>(in_.unsigned_number())) : restore(operand);
      }
    }
  }

  void run_extended(std::uint8_t instruction) {
    Place& stack = rule_.callers_stack;
    const bool names_register = (instruction >= 0x05 && instruction <= 0x09) || instruction == 0x0C ||
                                instruction == 0x0D ||
                                (instruction >= 0x10 && instruction <= 0x16 && instruction != 0x13);
    const auto named =
        static_cast<std::uint8_t>(names_register ? std::min<std::uint64_t>(in_.unsigned_number(), Place::unknown) : 0);
    switch (instruction) {
        // clang-format off
      case 0x00: break;
      case 0x02: location_ += in_.byte() * common_.code_unit; break;
      case 0x03: location_ += in_.fixed<std::uint16_t>() * common_.code_unit; break;
      case 0x04: location_ += in_.fixed<std::uint32_t>() * common_.code_unit; break;
      case 0x05: save(named, static_cast<std::int64_t>(in_.unsigned_number())); break;
      case 0x06: restore(named); break;
      case 0x07: set(named, {.base = Place::unknown}); break;
      case 0x08: set(named, {}); break;
      case 0x09: set(named, {.base = static_cast<std::uint8_t>(std::min<std::uint64_t>(in_.unsigned_number(), Place::unknown))}); break;
      case 0x0A: remembered_.at(depth_++ % remembered_.size()) = rule_; break;
      case 0x0B: rule_ = remembered_.at(--depth_ % remembered_.size()); break;
      case 0x0C: stack = {static_cast<std::int32_t>(in_.unsigned_number()), named}; break;
      case 0x0D: stack = {stack.offset, named}; break;
      case 0x0E: stack.offset = static_cast<std::int32_t>(in_.unsigned_number()); break;
      case 0x0F: stack = expression(); break;
      case 0x10: set(named, stored_at(expression())); break;
      case 0x11: save(named, in_.signed_number()); break;
      case 0x12: stack = {scaled(in_.signed_number()), named}; break;
      case 0x13: stack.offset = scaled(in_.signed_number()); break;
      case 0x16: set(named, expression()); break;
      case 0x2E: in_.unsigned_number(); break;  // the size of the arguments
      default: stack.base = Place::unknown; location_ = ~Address{0};
        // clang-format on
    }
  }

  // Compilers write a register plus an offset for realigned stacks, and linkers a longer one for their stubs.
  Place expression() {
    constexpr std::uint8_t first_register = 0x70;
    constexpr std::uint8_t load = 0x06;
    constexpr std::uint64_t size_for_stubs = 11;
    const std::uint64_t size = in_.unsigned_number();
    const Address end = in_.at + size;
    const auto base = static_cast<std::uint8_t>(in_.byte() - first_register);
    Place place{static_cast<std::int32_t>(in_.signed_number()), base};
    if (size == size_for_stubs && base == stack_pointer) {
      place.offset += wanted_ % 16 >= 11 ? 8 : 0;
    } else if (in_.at != end) {
      place.is_in_memory = in_.byte() == load && in_.at == end;
      if (!place.is_in_memory) place.base = Place::unknown;
    }
    if (base > program_counter) place.base = Place::unknown;
    in_.at = end;
    return place;
  }

  static Place stored_at(const Place& place) {
    return {place.offset, place.is_in_memory ? Place::unknown : place.base, true};
  }

  std::int32_t scaled(std::int64_t units) const { return static_cast<std::int32_t>(units * common_.data_unit); }
  void save(std::uint8_t number, std::int64_t units) { set(number, {scaled(units), Place::of_caller, true}); }

  static std::size_t position_of(std::uint8_t number) {
    return static_cast<std::size_t>(std::ranges::find(kept_registers, number) - kept_registers.begin());
  }
  void set(std::uint8_t number, const Place& place) {
    if (position_of(number) < rule_.kept.size()) rule_.kept.at(position_of(number)) = place;
  }
  void restore(std::uint8_t number) { set(number, initial_.kept.at(position_of(number) % initial_.kept.size())); }

  TableReader in_;
  const CommonEntry& common_;
  Address location_;
  Address wanted_;
  FrameRule rule_;
  FrameRule initial_;
  std::array<FrameRule, 4> remembered_{};
  std::size_t depth_ = 0;
};

// The entry of the last function that starts at or before the address; 0 if there is none.
Address entry_for(Address address, Address index, SafeMemory& memory) {
  constexpr std::uint8_t offsets_of_four_bytes = 0x3B;
  TableReader in(memory, index + 1);
  const auto encodings = in.fixed<std::array<std::uint8_t, 3>>();
  if (encodings[2] != offsets_of_four_bytes) return 0;
  in.pointer(encodings[0]);
  Address count = in.pointer(encodings[1]);
  const auto field = [&](Address row, Address column) {
    return index + static_cast<Address>(memory.get<std::int32_t>(in.at + 8 * row + 4 * column));
  };
  Address first = 0;
  for (; count > 1; count -= count / 2) first += field(first + count / 2, 0) <= address ? count / 2 : 0;
  return count == 0 ? 0 : field(first, 1);
}

}  // namespace

FrameRule FrameRule::at(Address address, Address index, SafeMemory& memory) {
  const Address entry = index == 0 ? 0 : entry_for(address, index, memory);
  if (entry == 0) return {};
  TableReader in(memory, entry);
  const Address end = entry + 4 + in.fixed<std::uint32_t>();
  const CommonEntry common(memory, entry + 4 - in.fixed<std::uint32_t>());
  const Address start = in.pointer(common.encoding);
  const Address length = in.pointer(common.encoding & 0x0FU);
  const std::uint64_t extras = common.has_extras ? in.unsigned_number() : 0;
  if (address - start >= length || memory.has_failed) return {};
  return RuleProgram(memory, common, start, address).run(in.at + extras, end);
}

Address FrameRule::step_out(Registers& registers, SafeMemory& memory) const {
  const Registers inner = registers;
  Address stored = 0;
  const auto value_of = [&](const Place& place) {
    const Address base = place.base == Place::of_caller ? registers[stack_pointer] : inner.at(place.base);
    const Address sum = base + static_cast<Address>(place.offset);
    stored = place.is_in_memory ? sum : 0;
    return place.is_in_memory ? memory.get<Address>(sum) : sum;
  };
  registers[stack_pointer] = value_of(callers_stack);
  for (std::size_t at = 0; at < kept.size(); ++at) {
    stored = 0;
    if (kept.at(at).base <= Place::of_caller) registers.at(kept_registers.at(at)) = value_of(kept.at(at));
  }
  return stored;
}

}  // namespace ranksight::probe
