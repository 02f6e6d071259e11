#include "read/paraver/header.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace ranksight::paraver {
namespace {

// Takes pieces off the front of a header. Throws Malformed.
class HeaderText {
 public:
  explicit HeaderText(std::string_view text) : rest_(text) {}

  bool skip(std::string_view word) {
    rest_ = trimmed(rest_);
    if (lower_case(rest_.substr(0, word.size())) != word) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!skip(word)) throw Malformed("");
  }

  void skip_past(char mark) {
    const std::size_t at = rest_.find(mark);
    if (at == std::string_view::npos) throw Malformed("");
    rest_.remove_prefix(at + 1);
  }

  std::uint64_t number() {
    rest_ = trimmed(rest_);
    const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, is_digit));
    const auto value = parse_integer<std::uint64_t>(digits);
    if (!value) throw Malformed("");
    rest_.remove_prefix(digits.size());
    return *value;
  }

 private:
  std::string_view rest_;
};

// Of "2(1:1,4:2)": tasks, each with threads and node.
std::vector<Header::Task> read_application(HeaderText& text) {
  std::vector<Header::Task> tasks;
  const std::uint64_t count = text.number();
  while (tasks.size() < count) {
    text.expect(tasks.empty() ? "(" : ",");
    const std::uint64_t threads = text.number();
    text.expect(":");
    tasks.push_back({threads, text.number()});
  }
  text.expect(")");
  return tasks;
}

// Extrae parts applications by a comma. Paraver's manual has a colon, perhaps after a count of communicators.
void skip_to_next_application(HeaderText& text) {
  if (text.skip(",")) {
    HeaderText ahead = text;
    ahead.number();
    if (ahead.skip("(")) return;
    text = ahead;
  }
  if (!text.skip(",")) text.expect(":");
}

}  // namespace

bool starts_header(std::string_view line) {
  HeaderText text(line);
  return text.skip("#") && text.skip("paraver") && text.skip("(");
}

std::optional<Header> parse_header(std::string_view line) {
  Header header;
  HeaderText text(line);
  try {
    text.skip_past(')');
    text.expect(":");
    header.end = text.number();
    for (const auto& [suffix, unit] : {std::pair("_ns", 1), {"_us", 1000}, {"_ms", 1'000'000}}) {
      if (text.skip(suffix)) header.unit = unit;
    }
    text.expect(":");
    text.number();
    if (text.skip("(")) text.skip_past(')');
    text.expect(":");
    const std::uint64_t applications = text.number();
    if (applications > 0) text.expect(":");
    while (header.applications.size() < applications) {
      if (!header.applications.empty()) skip_to_next_application(text);
      header.applications.push_back(read_application(text));
    }
  } catch (const Malformed&) {
    return std::nullopt;
  }
  return header;
}

}  // namespace ranksight::paraver
