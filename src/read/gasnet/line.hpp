// What one line of a trace says, however it was saved.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "model/events.hpp"

namespace ranksight::gasnet {

enum class LineKind : std::uint8_t {
  foreign,  // the program's own output, a hex dump, or part of an allocation report
  header,   // or footer
  damaged,
  // The rest are events, which have an id and a time.
  uncounted,
  transfer,  // a get, a put or a barrier
  copy,
  copy_note,
  magic,
  enter_region,
  leave_region,
};

struct Location {
  std::string_view file{};  // empty if there is none
  std::uint64_t line = 0;

  bool operator==(const Location&) const = default;

  // Of "FILE:LINE".
  static std::optional<Location> parse(std::string_view text);

  // Runtimes give their own doings line 0.
  bool is_internal() const { return line == 0 && !file.empty() && file != unknown_file; }

  static constexpr std::array<char, 64> padded_unknown = {"UNKNOWN"};  // can be read past its end, as a shard can
  static constexpr std::string_view unknown_file = padded_unknown.data();
  static constexpr std::string_view startup_file = "_STARTUP";
};

struct Line {
  LineKind kind = LineKind::foreign;
  Operation operation = Operation::get;
  TransferType type = TransferType::none;
  bool peer_in_other_team = false;
  Rank peer = no_rank;
  std::string_view id{};  // "NODE" or "NODE(HEX)"
  Time time = 0;
  Location location{};       // of a transfer or a copy
  std::uint64_t amount = 0;  // bytes, or a barrier's nanoseconds
  std::string_view text{};   // of a foreign line, a header, a magic line, a note, or a copy's description

  bool operator==(const Line&) const = default;
  bool is_event() const { return kind >= LineKind::uncounted; }
};

Line parse_line(std::string_view text);

// The transfer that a damaged line begins with, taking the first number after the colon for its value. It has no time.
std::optional<Line> salvage_line(std::string_view text);

// Empty if `id` is not one.
std::optional<Rank> node_of(std::string_view id);

// Whether a job launcher may have put this before a line, as in "0: " or "[1,0]<stdout>:". True if it is blank.
bool is_launcher_prefix(std::string_view text);

}  // namespace ranksight::gasnet
