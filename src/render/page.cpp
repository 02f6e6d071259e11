#include "render/page.hpp"

#include <fmt/format.h>
#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "base/units.hpp"

namespace ranksight {
namespace {

// A word longer than a line is broken.
std::vector<std::string_view> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = first_columns(text, width);
    if (line.size() < text.size()) {
      const std::size_t blank = text.rfind(' ', line.size());
      if (blank != std::string_view::npos && blank > 0) line = line.substr(0, blank);
    }
    lines.push_back(line);
    text = trimmed(text.substr(line.size()));
  }
  return lines;
}

}  // namespace

Terminal Terminal::at(int descriptor) {
  Terminal terminal;
  if (winsize size{}; ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) terminal.width = size.ws_col;
  terminal.width =
      std::max<std::size_t>(40, parse_integer<std::uint16_t>(environment("COLUMNS")).value_or(terminal.width));
  terminal.colour = ::isatty(descriptor) == 1 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  terminal.unicode = std::string_view(::nl_langinfo(CODESET)) == "UTF-8";
  return terminal;
}

Ink ink_of(Category category) {
  constexpr std::array<Ink, category_count> inks = {Ink::blue,    Ink::yellow, Ink::red,
                                                    Ink::magenta, Ink::faint,  Ink::faint};
  return inks.at(raw(category));
}

void Page::raw_line(std::string_view text) {
  output_.write(text.substr(0, text.find_last_not_of(' ') + 1));
  output_.write("\n");
  empty_ = false;
}

std::string Page::inked(std::string_view text, Ink ink) const {
  constexpr std::array codes = {0, 1, 2, 31, 32, 33, 34, 35};
  if (!terminal_.colour || ink == Ink::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(ink)), text);
}

void Page::heading(std::string_view title, std::string_view remark) {
  if (!empty_) raw_line("");
  const std::string shown = elided(printable(title), terminal_.width);
  const std::string aside = printable(remark);
  const bool fits = !aside.empty() && display_width(shown) + 2 + display_width(aside) <= terminal_.width;
  raw_line(inked(shown, Ink::bold) + (fits ? "  " + inked(aside, Ink::faint) : ""));
  if (!fits) note(remark);
}

void Page::paragraph(std::string_view text, Ink ink, std::size_t indent) {
  const std::string shown = printable(text);
  for (const std::string_view line : wrapped(shown, terminal_.width - indent)) {
    raw_line(std::string(indent, ' ') + inked(line, ink));
  }
}

void Page::facts(const std::vector<std::pair<std::string, std::string>>& pairs) {
  std::size_t label_width = 0;
  for (const auto& [label, value] : pairs) label_width = std::max(label_width, display_width(printable(label)));
  label_width = std::min(label_width, terminal_.width / 2);
  for (const auto& [label, value] : pairs) {
    std::string lead = elided(printable(label), label_width);
    const std::string shown = printable(value);
    for (const std::string_view line : wrapped(shown, terminal_.width - label_width - 2)) {
      raw_line(fmt::format("{}{:{}}{}", inked(lead, Ink::faint), "", label_width + 2 - display_width(lead), line));
      lead.clear();
    }
  }
}

void Page::note_rows_left_out(std::size_t shown, std::size_t total, std::string_view noun) {
  if (shown < total) note(fmt::format("{} of {} shown; --top N shows more.", count_text(shown), counted(total, noun)));
}

std::string Page::bar(double fraction, std::size_t width) const {
  constexpr auto eighths = std::to_array<std::string_view>({" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"});
  const long filled = std::lround(std::clamp(fraction, 0.0, 1.0) * 8 * static_cast<double>(width));
  std::string text;
  for (long column = 0; column < static_cast<long>(width); ++column) {
    const auto part = static_cast<std::size_t>(std::clamp(filled - 8 * column, 0L, 8L));
    if (terminal_.unicode) {
      text += eighths.at(part);
    } else {
      text += part >= 4 ? '#' : ' ';
    }
  }
  return text;
}

std::string Page::elided(std::string_view text, std::size_t width, bool keep_end) const {
  if (display_width(text) <= width) return std::string(text);
  const std::string_view mark = terminal_.unicode ? "…" : "...";
  const std::size_t room = width - std::min(width, display_width(mark));
  return keep_end ? fmt::format("{}{}", mark, last_columns(text, room))
                  : fmt::format("{}{}", first_columns(text, room), mark);
}

}  // namespace ranksight
