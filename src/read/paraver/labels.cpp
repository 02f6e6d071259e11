#include "read/paraver/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace ranksight::paraver {
namespace {

// Without blank lines, and without blanks at their ends.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines = split(without_byte_order_mark(text), '\n');
  std::ranges::transform(lines, lines.begin(), trimmed);
  std::erase(lines, "");
  return lines;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trimmed(text.substr(word.size()));
  return word;
}

// Of "{117,195,255}".
std::optional<std::uint32_t> parse_colour(std::string_view text) {
  if (!text.starts_with('{') || !text.ends_with('}')) return std::nullopt;
  std::uint32_t colour = 0;
  for (const std::string_view part : split(text.substr(1, text.size() - 2), ',')) {
    colour = (colour << 8U | parse_integer<std::uint8_t>(trimmed(part)).value_or(0)) & 0xFFFFFFU;
  }
  return colour;
}

// Of "LEVEL NODE SIZE 2": "node". Empty for any other line.
std::string level_of(std::string_view line) {
  if (lower_case(take_word(line)) != "level") return {};
  const std::string_view level = take_word(line);
  return lower_case(take_word(line)) == "size" ? lower_case(level) : "";
}

}  // namespace

void Labels::read_pcf(std::string_view text) {
  std::string section;
  std::vector<std::uint64_t> call_types;  // that the coming values belong to
  for (std::string_view line : lines_of(text)) {
    const std::string_view word = take_word(line);
    const auto number = parse_integer<std::uint64_t>(word);
    if (!number) {
      if (line.empty()) section = lower_case(word);
      if (section != "values") call_types.clear();
    } else if (section == "states" && !line.empty()) {
      states[*number] = line;
    } else if (const auto colour = parse_colour(line); colour && section == "states_color") {
      state_colours[*number] = *colour;
    } else if (section == "event_type") {
      const std::uint64_t type = parse_integer<std::uint64_t>(take_word(line)).value_or(0);
      if (type >= first_call_type && type <= last_call_type && call_types.size() < 8) call_types.push_back(type);
    } else if (section == "values") {
      for (const std::uint64_t type : call_types) calls[{type, *number}] = line;
    }
  }
}

void Labels::read_row(std::string_view text) {
  std::string section;
  for (const std::string_view line : lines_of(text)) {
    if (const std::string level = level_of(line); !level.empty()) {
      section = level;
    } else if (section == "node" || section == "thread") {
      (section == "node" ? nodes : threads).emplace_back(line);
    }
  }
}

std::string Labels::state_name(std::uint64_t state) const {
  constexpr auto standard = std::to_array<std::string_view>(
      {"Idle", "Running", "Not created", "Waiting a message", "Blocking Send", "Synchronization", "Test/Probe",
       "Scheduling and Fork/Join", "Wait/WaitAll", "Blocked", "Immediate Send", "Immediate Receive", "I/O",
       "Group Communication", "Tracing Disabled", "Others", "Send Receive", "Memory transfer"});
  if (const auto found = states.find(state); found != states.end()) return found->second;
  return state < standard.size() ? std::string(standard.at(state)) : fmt::format("state {}", state);
}

bool looks_like_pcf(std::string_view head) {
  const std::vector<std::string_view> lines = lines_of(head.substr(0, 4096));
  const auto has = [&](std::string_view heading) {
    return std::ranges::any_of(lines, [&](std::string_view line) { return lower_case(line) == heading; });
  };
  return has("default_options") || has("event_type") ||
         (has("states") && (has("states_color") || lower_case(lines.front()) == "states"));
}

bool looks_like_row(std::string_view head) {
  return std::ranges::any_of(lines_of(head.substr(0, 256)),
                             [](std::string_view line) { return !level_of(line).empty(); });
}

}  // namespace ranksight::paraver
