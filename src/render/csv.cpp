#include "render/csv.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "base/unicode.hpp"

namespace ranksight {
namespace {

std::string text_cell(std::string_view raw_text) {
  std::string text = printable(raw_text);
  if (trimmed(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

struct CsvCell {
  std::string operator()(std::monostate /*null*/) const { return {}; }
  std::string operator()(bool truth) const { return truth ? "true" : "false"; }
  std::string operator()(Int128 number) const { return fmt::format("{}", number); }
  std::string operator()(double number) const { return number_text(number); }
  std::string operator()(std::string_view text) const { return text_cell(text); }
  std::string operator()(std::span<const std::string> texts) const { return text_cell(joined(texts, ";")); }

  template <class Number>
  std::string operator()(std::span<const Number> numbers) const {
    std::string cell;
    for (const Number& number : numbers) cell += fmt::format("{}{}", cell.empty() ? "" : ";", number);
    return cell;
  }
};

class CsvLine final : public Fields {
 public:
  CsvLine(Output& output, bool is_header) : output_(output), is_header_(is_header) {}

  void field(std::string_view name, const Value& value) override {
    if (!std::exchange(first_, false)) output_.write(",");
    if (!is_header_) {
      output_.write(std::visit(CsvCell{}, value.data));
      return;
    }
    for (const std::string_view group : groups_) output_.write(fmt::format("{}_", group));
    output_.write(name);
  }
  void begin_group(std::string_view name) override { groups_.push_back(name); }
  void end_group() override { groups_.pop_back(); }

  void write(const Table& table, std::size_t row) {
    first_ = true;
    table.describe(*this, row);
    output_.write("\n");
  }

 private:
  Output& output_;
  bool is_header_;
  bool first_ = true;
  std::vector<std::string_view> groups_;
};

}  // namespace

void write_csv(const Table& table, Output& output) {
  CsvLine(output, true).write(table, 0);
  CsvLine line(output, false);
  for (std::size_t row = 0; row < table.size; ++row) line.write(table, row);
}

}  // namespace ranksight
