// Where events begin and end, in text that may be cut or damaged.
#pragma once

#include <optional>
#include <string_view>

namespace ranksight::chrome {

// An event with deeper nesting, or with more bytes, is skipped as damaged.
constexpr int deepest_json = 256;
constexpr std::size_t longest_event = std::size_t{16} << 20U;

// What may stand between events.
constexpr std::string_view separators = " \t\r\n,";

struct ObjectScan {
  enum class Outcome { whole, cut, damaged };

  Outcome outcome = Outcome::cut;
  std::size_t size = 0;    // of the object if it is whole, else of what was looked at
  bool has_phase = false;  // "ph" is among its own keys so far
};

// Follows the quotes and brackets of the object with which `text` starts.
ObjectScan scan_object(std::string_view text);

// The part of a shard from what looks like its first whole event to the end of its last. May be empty, or wrong.
std::string_view guess_events(std::string_view shard);

// Where the next event starts, or the array ends, after the damage with which `text` starts. Empty if text that is
// still to come has to decide.
std::optional<std::size_t> end_of_damage(std::string_view text, bool is_last);

// The first byte from `from` on that is not blank; 0 if there is none.
char next_visible(std::string_view text, std::size_t from);

}  // namespace ranksight::chrome
