#include "read/flight_recorder/pickle.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/text.hpp"

namespace ranksight::flight_recorder {
namespace {

constexpr std::size_t deepest_pickle = 64;
constexpr std::uint64_t work_per_byte = 32;

// By their names in Python's pickletools.
enum class Opcode : std::uint8_t {
  mark = '(',
  empty_tuple = ')',
  stop = '.',
  binbytes = 'B',
  short_binbytes = 'C',
  binfloat = 'G',
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  none = 'N',
  binstring = 'T',
  short_binstring = 'U',
  binunicode = 'X',
  empty_list = ']',
  append = 'a',
  appends = 'e',
  binget = 'h',
  long_binget = 'j',
  binput = 'q',
  long_binput = 'r',
  setitem = 's',
  tuple = 't',
  setitems = 'u',
  empty_dict = '}',
  proto = 0x80,
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  newtrue = 0x88,
  newfalse = 0x89,
  long1 = 0x8A,
  long4 = 0x8B,
  short_binunicode = 0x8C,
  binunicode8 = 0x8D,
  binbytes8 = 0x8E,
  memoize = 0x94,
  frame = 0x95,
};

// PERSID, BINPERSID, REDUCE, BUILD, GLOBAL, INST, OBJ, NEWOBJ, EXT1, EXT2, EXT4, NEWOBJ_EX and STACK_GLOBAL.
constexpr std::string_view opcodes_of_code = "PQRbcio\x81\x82\x83\x84\x92\x93";

}  // namespace

class Pickle::Machine {
 public:
  Machine(Pickle& pickle, std::uint64_t memory) : pickle_(pickle), in_(pickle.bytes_), memory_(memory) {}

  Item run() {
    constexpr std::size_t steps_between_checks = 4096;
    for (std::size_t steps = 1;; ++steps) {
      if (in_.at_end()) throw Malformed("it is cut short");
      const auto opcode = static_cast<Opcode>(in_.little<std::uint8_t>());
      if (opcode == Opcode::stop) return top();
      step(opcode);
      if (steps % steps_between_checks == 0) check_memory();
    }
  }

 private:
  void step(Opcode opcode) {
    using enum Opcode;
    // clang-format off
    switch (opcode) {
      case proto: in_.bytes(1); break;
      case frame: in_.bytes(8); break;
      case mark: set_mark(); break;
      case none: stack_.emplace_back(); break;
      case newtrue: push_integer(1); break;
      case newfalse: push_integer(0); break;
      case binint: push_integer(in_.little<std::int32_t>()); break;
      case binint1: push_integer(in_.little<std::uint8_t>()); break;
      case binint2: push_integer(in_.little<std::uint16_t>()); break;
      case long1: push_long(in_.bytes(in_.little<std::uint8_t>())); break;
      case long4: push_long(in_.bytes(in_.little<std::uint32_t>())); break;
      case binfloat: stack_.push_back({Kind::real, 0, in_.big<std::uint64_t>()}); break;
      case short_binunicode: case short_binstring: case short_binbytes: push_text(in_.little<std::uint8_t>()); break;
      case binunicode: case binstring: case binbytes: push_text(in_.little<std::uint32_t>()); break;
      case binunicode8: case binbytes8: push_text(in_.little<std::uint64_t>()); break;
      case empty_list: case empty_tuple: stack_.push_back(new_container(Kind::list)); break;
      case empty_dict: stack_.push_back(new_container(Kind::dictionary)); break;
      case tuple: make_tuple(take_mark()); break;
      case tuple1: make_tuple(last(1)); break;
      case tuple2: make_tuple(last(2)); break;
      case tuple3: make_tuple(last(3)); break;
      case append: extend(Kind::list, last(1)); break;
      case appends: extend(Kind::list, take_mark()); break;
      case setitem: extend(Kind::dictionary, last(2)); break;
      case setitems: extend(Kind::dictionary, take_mark()); break;
      case memoize: remember(memo_.size()); break;
      case binput: remember(in_.little<std::uint8_t>()); break;
      case long_binput: remember(in_.little<std::uint32_t>()); break;
      case binget: recall(in_.little<std::uint8_t>()); break;
      case long_binget: recall(in_.little<std::uint32_t>()); break;
      default: refuse(static_cast<char>(opcode));
    }
    // clang-format on
  }

  [[noreturn]] void refuse(char opcode) const {
    const std::size_t offset = pickle_.bytes_.size() - in_.rest().size() - 1;
    if (contains(opcodes_of_code, {&opcode, 1}))
      throw PickledCode(fmt::format("at byte {} this pickle names or calls Python code", offset));
    throw Malformed(fmt::format("byte {} is no part of a plain pickle", offset));
  }

  // Where the top `count` items begin.
  std::size_t last(std::size_t count) const {
    if (stack_.size() < count + (marks_.empty() ? 0 : marks_.back())) throw Malformed("a value is missing");
    return stack_.size() - count;
  }

  const Item& top() const { return stack_[last(1)]; }

  void set_mark() {
    if (marks_.size() == deepest_pickle) throw Malformed("its values are nested too deeply");
    marks_.push_back(stack_.size());
  }

  std::size_t take_mark() {
    if (marks_.empty()) throw Malformed("a list ends that has not begun");
    const std::size_t begin = marks_.back();
    marks_.pop_back();
    return begin;
  }

  void push_integer(std::int64_t number) { stack_.push_back({Kind::integer, 0, static_cast<std::uint64_t>(number)}); }

  void push_long(std::string_view digits) {
    if (digits.size() > sizeof(std::int64_t)) {
      stack_.emplace_back();
      return;
    }
    std::int64_t number = !digits.empty() && static_cast<signed char>(digits.back()) < 0 ? -1 : 0;
    std::memcpy(&number, digits.data(), digits.size());
    push_integer(number);
  }

  void push_text(std::uint64_t size) {
    if (size > std::numeric_limits<std::uint32_t>::max()) throw Malformed("a text is too long");
    const auto offset = static_cast<std::uint64_t>(in_.bytes(size).data() - pickle_.bytes_.data());
    stack_.push_back({Kind::text, static_cast<std::uint32_t>(size), offset});
  }

  Item new_container(Kind kind) {
    pickle_.runs_.push_back({.last = pickle_.runs_.size()});
    return {kind, 0, pickle_.runs_.size() - 1};
  }

  // Takes the items from `begin` on off the stack.
  void move_into(const Item& container, std::size_t begin) {
    std::vector<Run>& runs = pickle_.runs_;
    std::size_t tail = runs[container.bits].last;
    if (runs[tail].begin != runs[tail].end) {
      tail = runs[container.bits].last = runs[tail].next = runs.size();
      runs.emplace_back();
    }
    runs[tail].begin = pickle_.items_.size();
    pickle_.items_.insert(pickle_.items_.end(), stack_.begin() + static_cast<std::ptrdiff_t>(begin), stack_.end());
    runs[tail].end = pickle_.items_.size();
    stack_.resize(begin);
  }

  void make_tuple(std::size_t begin) {
    const Item tuple = new_container(Kind::list);
    move_into(tuple, begin);
    stack_.push_back(tuple);
  }

  void extend(Kind kind, std::size_t begin) {
    const std::size_t count = stack_.size() - begin;
    const Item container = stack_[last(count + 1)];
    if (container.kind != kind || (kind == Kind::dictionary && count % 2 != 0))
      throw Malformed("values do not fit their container");
    move_into(container, begin);
  }

  // Picklers number their values in order, from 0 or 1.
  void remember(std::size_t number) {
    if (number > memo_.size() + 1) throw Malformed("its values are not numbered in order");
    memo_.resize(std::max(memo_.size(), number + 1));
    memo_[number] = top();
  }

  void recall(std::size_t number) {
    if (number >= memo_.size()) throw Malformed("it refers to a value that it lacks");
    stack_.push_back(memo_[number]);
  }

  // A vector that grows needs its room twice.
  void check_memory() const {
    const std::size_t items = stack_.size() + memo_.size() + pickle_.items_.size();
    if (2 * (items * sizeof(Item) + pickle_.runs_.size() * sizeof(Run)) > memory_) throw std::length_error("pickle");
  }

  Pickle& pickle_;
  ByteReader in_;
  std::uint64_t memory_;
  std::vector<Item> stack_;
  std::vector<std::size_t> marks_;
  std::vector<Item> memo_;
};

Pickle::Pickle(std::string_view bytes, std::uint64_t memory)
    : bytes_(bytes), budget_(work_per_byte * bytes.size()), runs_(1), root_(Machine(*this, memory).run()) {}

}  // namespace ranksight::flight_recorder
