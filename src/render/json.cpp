#include "render/json.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/json_text.hpp"

namespace ranksight {
namespace {

struct JsonValueWriter {
  Output& output;

  void operator()(std::monostate /*null*/) const { output.write("null"); }
  void operator()(bool truth) const { output.write(truth ? "true" : "false"); }
  void operator()(Int128 number) const { output.write(fmt::format("{}", number)); }
  void operator()(std::int32_t number) const { (*this)(std::int64_t{number}); }
  void operator()(std::int64_t number) const {
    std::array<char, 24> digits{};
    output.write({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }
  void operator()(double number) const {
    const std::string text = number_text(number);
    output.write(text.empty() ? "null" : text);
  }
  void operator()(std::string_view text) const { output.write(json_string(text)); }

  template <class Item>
  void operator()(std::span<const Item> list) const {
    output.write("[");
    for (const Item& item : list) {
      if (&item != list.data()) output.write(",");
      (*this)(item);
    }
    output.write("]");
  }
};

}  // namespace

JsonWriter::JsonWriter(Output& output) : output_(output), levels_{{'}', true}} { output_.write("{"); }

void JsonWriter::new_line() {
  output_.write("\n");
  output_.write(std::string(2 * levels_.size(), ' '));
}

void JsonWriter::begin_member(std::string_view name) {
  Level& level = levels_.back();
  if (!level.empty) output_.write(level.spread_out ? "," : ", ");
  level.empty = false;
  if (level.spread_out) new_line();
  if (level.closer == ']') return;
  output_.write("\"");
  output_.write(name);
  output_.write("\": ");
}

void JsonWriter::field(std::string_view name, const Value& value) {
  begin_member(name);
  std::visit(JsonValueWriter{output_}, value.data);
}

void JsonWriter::open(std::string_view name, char opener, char closer) {
  begin_member(name);
  output_.write({&opener, 1});
  levels_.push_back({closer, levels_.back().spread_out && levels_.back().closer != ']'});
}

void JsonWriter::close() {
  const Level level = levels_.back();
  levels_.pop_back();
  if (level.spread_out && !level.empty) new_line();
  output_.write({&level.closer, 1});
}

void JsonWriter::table(std::string_view name, const Table& table) {
  open(name, '[', ']');
  for (std::size_t row = 0; row < table.size; ++row) {
    begin_group({});
    table.describe(*this, row);
    end_group();
  }
  close();
}

void JsonWriter::finish() {
  close();
  output_.write("\n");
}

}  // namespace ranksight
