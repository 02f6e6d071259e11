// Text for a person at a terminal.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/role.hpp"
#include "render/output.hpp"

namespace ranksight {

struct Terminal {
  std::size_t width = 100;
  bool colour = false;
  bool unicode = false;

  // Colour only if `descriptor` is a terminal and NO_COLOR is not set; the width of COLUMNS, else the terminal's.
  static Terminal at(int descriptor);
};

enum class Ink { plain, bold, faint, red, green, yellow, blue, magenta };

Ink ink_of(Category category);

// What it is given may come from a trace, and is made printable, except by `raw_line`.
class Page {
 public:
  Page(Output& output, const Terminal& terminal) : output_(output), terminal_(terminal) {}

  const Terminal& terminal() const { return terminal_; }

  // After a blank line, unless the page is empty.
  void heading(std::string_view title, std::string_view remark = {});

  // Wrapped at blanks.
  void paragraph(std::string_view text, Ink ink = Ink::plain, std::size_t indent = 0);
  void note(std::string_view text) { paragraph(text, Ink::faint); }

  // Labels, each with its value beside it.
  void facts(const std::vector<std::pair<std::string, std::string>>& pairs);

  // Says so if only `shown` of `total` rows were printed.
  void note_rows_left_out(std::size_t shown, std::size_t total, std::string_view noun);

  void raw_line(std::string_view text);
  std::string inked(std::string_view text, Ink ink) const;

  // `width` columns, filled to `fraction`.
  std::string bar(double fraction, std::size_t width) const;

  // Printable text cut to `width` columns, with a mark where its end, or its start, was.
  std::string elided(std::string_view text, std::size_t width, bool keep_end = false) const;

 private:
  Output& output_;
  Terminal terminal_;
  bool empty_ = true;
};

}  // namespace ranksight
