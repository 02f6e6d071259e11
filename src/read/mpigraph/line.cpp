#include "read/mpigraph/line.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace ranksight::mpigraph {
namespace {

using Cell = BandwidthTable::Cell;

constexpr int most_prefix_words = 8;

constexpr std::array<std::pair<std::string_view, LineKind>, 4> parameter_words = {{{"msgsize", LineKind::message_size},
                                                                                   {"times", LineKind::times},
                                                                                   {"window", LineKind::window},
                                                                                   {"procs", LineKind::ranks}}};
constexpr std::array<std::string_view, 5> extra_words = {"latency", "sweep", "retest", "control", "corrupt"};

// Open MPI puts nothing between its prefix and the line.
std::string_view last_letters(std::string_view word) {
  std::size_t start = word.size();
  while (start > 0 && is_letter(word[start - 1])) --start;
  return word.substr(start);
}

std::optional<double> parse_number(std::string_view word) {
  double number = 0;
  const auto [stop, failure] = std::from_chars(word.data(), word.data() + word.size(), number);
  return failure == std::errc{} && stop == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

// Whether `keyword` and the words after it make a line of a known kind other than a row.
bool classify(const std::string& keyword, Line& line) {
  std::string_view rest = line.rest;
  const std::string_view next = take_word(rest);
  if (keyword == "start" && lower_case(next) == "mpigraph") line.kind = LineKind::start;
  if ((keyword == "send" || keyword == "recv") && parse_label(next)) {
    line.kind = LineKind::header;
    line.direction = keyword == "send" ? Direction::send : Direction::recv;
  }
  for (const auto& [word, kind] : parameter_words) {
    if (keyword == word && !next.empty() && trimmed(rest).empty()) line.kind = kind;
  }
  const auto* const extra = std::ranges::find(extra_words, keyword);
  if (extra != extra_words.end() &&
      (keyword == "sweep" ? parse_number(next).has_value() : parse_label(next).has_value())) {
    line.kind = LineKind::extra;
    line.extra = static_cast<FabricExtra::Kind>(extra - extra_words.begin());
  }
  return line.kind != LineKind::other;
}

// Of a number as mpiGraph prints it. Leaves `at` alone if it is anything else.
bool take_usual_cell(const char*& at, const char* end, Cell& cell) {
  constexpr std::ptrdiff_t most_digits = 6;
  const char* next = at;
  Cell value = 0;
  for (; next < end && is_digit(*next); ++next) value = 10 * value + static_cast<Cell>(*next - '0');
  if (next == at || next - at > most_digits || end - next < 5 || *next != '.' || !is_blank(next[4])) return false;
  if (!is_digit(next[1]) || !is_digit(next[2]) || !is_digit(next[3])) return false;
  cell = 1000 * value + static_cast<Cell>(100 * (next[1] - '0') + 10 * (next[2] - '0') + (next[3] - '0'));
  at = next + 5;
  return true;
}

}  // namespace

std::string_view take_word(std::string_view& text) {
  const auto* const begin = std::ranges::find_if_not(text, is_blank);
  const auto* const end = std::find_if(begin, text.end(), is_blank);
  text = {end, text.end()};
  return {begin, end};
}

std::optional<Endpoint> parse_label(std::string_view label) {
  const std::size_t colon = label.rfind(':');
  if (colon == 0 || colon == std::string_view::npos) return std::nullopt;
  const std::optional<Rank> rank = parse_integer<Rank>(label.substr(colon + 1));
  if (!rank || *rank < 0) return std::nullopt;
  return Endpoint{std::string(label.substr(0, colon)), *rank};
}

Cells parse_cells(std::string_view text) {
  constexpr std::size_t shortest_usual_cell = 6;
  Cells cells;
  cells.values.reserve(text.size() / shortest_usual_cell + 1);
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end;) {
    if (is_blank(*at)) {
      ++at;
      continue;
    }
    Cell cell = BandwidthTable::unknown;
    if (!take_usual_cell(at, end, cell)) {
      std::string_view rest(at, end);
      const std::string_view word = take_word(rest);
      at = rest.data();
      const std::optional<double> number = parse_number(word);
      cells.has_text = !number;
      if (!number) break;
      const double scaled = std::round(*number * BandwidthTable::cells_per_unit);
      const bool is_usable = scaled >= 0 && scaled < BandwidthTable::unknown;
      if (is_usable) cell = static_cast<Cell>(scaled);
      cells.unusable += is_usable ? 0 : 1;
    }
    cells.values.push_back(cell);
  }
  cells.values.shrink_to_fit();
  return cells;
}

Line parse_line(std::string_view text) {
  Line line{.text = text, .rest = text};
  std::string_view before;
  for (int words = 0; words < most_prefix_words && !line.rest.empty(); ++words) {
    const std::string_view word = take_word(line.rest);
    const std::string_view letters = last_letters(word);
    const std::string keyword = lower_case(letters);
    if ((keyword == "to" || keyword == "from") && letters == word && parse_label(before)) {
      line.kind = LineKind::row;
      line.direction = keyword == "to" ? Direction::send : Direction::recv;
      line.label = before;
      line.cells = parse_cells(line.rest);
      break;
    }
    line.prefix = {text.data(), letters.data()};
    if (!keyword.empty() && classify(keyword, line)) break;
    before = word;
  }
  return line;
}

std::optional<FabricExtra> parse_extra(const Line& line) {
  FabricExtra extra{.kind = line.extra};
  std::string_view rest = line.rest;
  if (line.extra != FabricExtra::Kind::sweep) {
    for (Endpoint* const end : {&extra.from, &extra.to}) {
      const std::optional<Endpoint> label = parse_label(take_word(rest));
      if (!label) return std::nullopt;
      *end = *label;
    }
  }
  for (double* const value : {&extra.first, &extra.second}) {
    constexpr double largest = 1e15;
    *value = parse_number(take_word(rest)).value_or(-1);
    if (std::isnan(*value) || *value < 0 || *value > largest) return std::nullopt;
  }
  return extra;
}

}  // namespace ranksight::mpigraph
