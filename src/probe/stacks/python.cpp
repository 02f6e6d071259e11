#include "probe/stacks/python.hpp"

#include <dlfcn.h>

#include "probe/journal/exclusion.hpp"

namespace ranksight::probe {

// Within the structures of one version's headers, on 64 bits.
struct Python::Offsets {
  std::string_view version;
  int minor;
  Address frame;       // in the thread's state
  int frame_indirect;  // and in what that points to, or -1
  Address previous;    // these four in a frame
  Address code;
  Address instruction;
  Address mark;  // `is_entry` in 3.11, and later `owner`
  Address name;  // these five in a code object
  Address file;
  Address first_line;
  Address line_table;
  Address instructions;
  Address ascii_text;  // these two in a string
  Address other_text;
};

namespace {

constexpr Address type_in_object = 8;
constexpr Address length_in_object = 16;
constexpr Address state_in_string = 32;
constexpr Address content_in_bytes = 32;

struct DirectMemory {
  template <class Value>
  static Value get(Address address) {
    return *reinterpret_cast<const Value*>(address);  // NOLINT(performance-no-int-to-ptr)
  }
};

// Up to 3.10 the table has pairs of steps, in the code's bytes and in lines.
std::int64_t lines_by_pairs(std::string_view table, std::int64_t offset, bool steps_come_first) {
  constexpr signed char no_line = -128;
  std::int64_t lines = 0;
  for (std::int64_t end = 0; table.size() >= 2; table.remove_prefix(2)) {
    end += static_cast<unsigned char>(table[0]);
    if (steps_come_first && end > offset) break;
    const auto step = static_cast<signed char>(table[1]);
    if (steps_come_first || step != no_line) lines += step;
    if (end > offset) break;
  }
  return lines;
}

// From 3.11 on, an entry begins with a byte that has its top bit, its form and its length in instructions.
std::int64_t lines_by_entries(std::string_view table, std::int64_t instruction) {
  const auto byte_at = [&](std::size_t at) -> unsigned {
    return at < table.size() ? static_cast<unsigned char>(table[at]) : 0;
  };
  std::int64_t lines = 0;
  std::int64_t end = 0;
  for (std::size_t at = 0; at < table.size() && end <= instruction; ++at) {
    if (byte_at(at) < 0x80) continue;
    const unsigned form = byte_at(at) >> 3U & 15U;
    end += (byte_at(at) & 7U) + 1;
    if (form >= 10 && form <= 12) lines += form - 10;
    if (form != 13 && form != 14) continue;
    std::uint64_t step = 0;
    for (unsigned part = 0; part < 6 && (part == 0 || (byte_at(at + part) & 0x40U) != 0); ++part)
      step |= std::uint64_t{byte_at(at + 1 + part) & 0x3FU} << (6 * part);
    lines += static_cast<std::int64_t>(step / 2) * (step % 2 == 1 ? -1 : 1);
  }
  return lines;
}

void append_utf8(std::uint32_t point, std::string& text) {
  unsigned more = 0;
  for (const std::uint32_t least : {0x80U, 0x800U, 0x10000U}) more += point >= least ? 1 : 0;
  text += static_cast<char>(more == 0 ? point : 0xFF80U >> more | point >> (6 * more));
  while (more-- > 0) text += static_cast<char>(0x80U | (point >> (6 * more) & 0x3FU));
}

}  // namespace

std::optional<Python> Python::find(std::string& unknown_version) {
  static constexpr auto known = std::to_array<Offsets>({
      {"3.9.", 9, 24, -1, 24, 32, 104, 0, 112, 104, 40, 120, 0, 48, 72},
      {"3.10.", 10, 24, -1, 24, 32, 96, 0, 112, 104, 40, 120, 0, 48, 72},
      {"3.11.", 11, 56, 8, 48, 32, 56, 68, 128, 112, 72, 136, 184, 48, 72},
      {"3.12.", 12, 56, 0, 8, 0, 56, 70, 128, 112, 68, 136, 192, 40, 56},
      {"3.13.", 13, 72, -1, 8, 0, 56, 70, 128, 112, 68, 136, 200, 40, 56},
  });
  void* const get_version = ::dlsym(RTLD_DEFAULT, "Py_GetVersion");
  if (!get_version) return std::nullopt;
  const std::string_view version = reinterpret_cast<const char* (*)()>(get_version)();
  const auto* const offsets =
      std::ranges::find_if(known, [&](const Offsets& one) { return version.starts_with(one.version); });
  const bool is_free_threaded = version.find("free-threading") != std::string_view::npos;
  Python python;
  python.offsets_ = offsets;
  python.thread_state_ = reinterpret_cast<void* (*)()>(::dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"));
  python.evaluator_ = reinterpret_cast<Address>(::dlsym(RTLD_DEFAULT, "_PyEval_EvalFrameDefault"));
  python.code_type_ = reinterpret_cast<Address>(::dlsym(RTLD_DEFAULT, "PyCode_Type"));
  // Such a debug build has larger objects.
  const bool traces_objects = ::dlsym(RTLD_DEFAULT, "_Py_ForgetReference") != nullptr;
  if (offsets != known.end() && !is_free_threaded && !traces_objects && python.thread_state_ && python.code_type_ != 0)
    return python;
  unknown_version = std::string(is_free_threaded ? "free-threaded " : "") + "Python " +
                    std::string(version.substr(0, version.find(' ')));
  return std::nullopt;
}

// `visit` gets a frame without code where only an evaluation ends.
template <class Memory, class Visit>
void Python::for_each_frame(Memory& memory, Visit visit) const {
  constexpr int most_frames = 256;
  constexpr std::uint8_t owned_by_native_stack = 3;
  const Offsets& at = *offsets_;
  const auto pointer = [&](Address address) { return memory.template get<Address>(address); };
  auto frame = reinterpret_cast<Address>(thread_state_());
  if (frame != 0) frame = pointer(frame + at.frame);
  if (frame != 0 && at.frame_indirect >= 0) frame = pointer(frame + static_cast<Address>(at.frame_indirect));
  for (int count = 0; frame != 0 && count < most_frames; frame = pointer(frame + at.previous), ++count) {
    const auto mark = memory.template get<std::uint8_t>(frame + at.mark);
    if (at.minor >= 12 && mark == owned_by_native_stack) {
      visit(ScriptFrame{.ends_evaluation = true});
      continue;
    }
    const Address code = pointer(frame + at.code);
    if (code == 0 || pointer(code + type_in_object) != code_type_) continue;
    const std::int64_t instruction =
        at.minor <= 10 ? memory.template get<std::int32_t>(frame + at.instruction)
                       : static_cast<std::int64_t>(pointer(frame + at.instruction) - code - at.instructions) / 2;
    visit(ScriptFrame{code, pointer(code + at.name), instruction, at.minor <= 10 || (at.minor == 11 && mark != 0)});
  }
}

std::span<ScriptFrame> Python::frames(std::span<ScriptFrame> room, SafeMemory& memory) const {
  std::size_t count = 0;
  for_each_frame(memory, [&](const ScriptFrame& frame) {
    if (frame.code != 0 && count < room.size()) room[count++] = frame;
    if (frame.code == 0 && count > 0) room[count - 1].ends_evaluation = true;
  });
  return room.first(count);
}

template <class Memory>
std::uint64_t Python::hash_of_frames(Memory& memory) const {
  std::uint64_t hash = 0;
  for_each_frame(memory, [&](const ScriptFrame& frame) {
    hash = (hash + frame.code + (frame.name << 7U) + (static_cast<std::uint64_t>(frame.instruction) << 44U)) *
           0x9E3779B97F4A7C15;
    hash ^= hash >> 32U;
  });
  return hash;
}

std::uint64_t Python::fingerprint() const {
  DirectMemory memory;
  return hash_of_frames(memory);
}

std::uint64_t Python::fingerprint(SafeMemory& memory) const {
  const Busy busy;  // a sample would use that memory too
  memory.forget();
  return hash_of_frames(memory);
}

std::string Python::text_at(Address string, SafeMemory& memory) const {
  constexpr std::uint64_t longest = 1024;
  const auto state = memory.get<std::uint8_t>(string + state_in_string);
  const unsigned width = state >> 2U & 7U;
  const bool is_compact = (state & 0x20U) != 0;
  const bool is_ascii = (state & 0x40U) != 0;
  if (!is_compact || width > 4) return "?";
  const Address start = string + (is_ascii ? offsets_->ascii_text : offsets_->other_text);
  std::string text;
  for (std::uint64_t at = 0; at < std::min(memory.get<std::uint64_t>(string + length_in_object), longest); ++at) {
    std::uint32_t point = 0;
    memory.read(start + at * width, reinterpret_cast<char*>(&point), width);
    append_utf8(point, text);
  }
  return text;
}

ScriptLine Python::line_of(const ScriptFrame& frame, SafeMemory& memory) const {
  constexpr std::uint64_t longest_table = 1U << 18U;
  const Offsets& at = *offsets_;
  const auto bytes = memory.get<Address>(frame.code + at.line_table);
  const std::string table = memory.text(bytes + content_in_bytes,
                                        std::min(memory.get<std::uint64_t>(bytes + length_in_object), longest_table));
  const std::int64_t lines = at.minor >= 11
                                 ? lines_by_entries(table, frame.instruction)
                                 : lines_by_pairs(table, frame.instruction * (at.minor == 10 ? 2 : 1), at.minor == 9);
  return {text_at(frame.name, memory), text_at(memory.get<Address>(frame.code + at.file), memory),
          std::max<std::int64_t>(0, memory.get<std::int32_t>(frame.code + at.first_line) + lines)};
}

}  // namespace ranksight::probe
