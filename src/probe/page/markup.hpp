// The shell and the tables of every written page: the timers' and the report's. It needs no library, since the timers
// run inside users' jobs. Every argument is markup, so text has to pass `escaped` first.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ranksight::markup {

// Of text without control characters. Past `most` bytes of markup it is cut, and ends in an ellipsis.
std::string escaped(std::string_view text, std::size_t most = std::string::npos);

struct Attribute {
  std::string_view name;
  std::string value;  // left out if empty
};

std::string start_tag(std::string_view tag, const std::vector<Attribute>& attributes);
std::string element(std::string_view tag, const std::vector<Attribute>& attributes, std::string_view content);

// A page's body goes between these two. Its policy lets it load nothing, from anywhere.
// `nonce` is for a server whose own policy asks for one.
std::string page_start(std::string_view title, std::string_view nonce = {});
std::string page_end(std::string_view more_script = {}, std::string_view nonce = {});

struct Column {
  std::string heading;
  std::string classes{};  // for the style sheet; without any, it holds numbers
};

struct Cell {
  std::string content;
  std::string key{};  // the number that it sorts by, if not by its text
};

using Row = std::vector<Cell>;

// Where scripts run, it sorts by any column. `total` stays under the rows.
std::string table(const std::vector<Column>& columns, const std::vector<Row>& rows, const Row& total = {});

}  // namespace ranksight::markup
