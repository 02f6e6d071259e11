#include "render/columns.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "render/answer.hpp"

namespace ranksight {
namespace {

// Numbers the fields of a row, and names them as CSV does.
class ColumnPicker final : public Fields {
 public:
  using Visit = std::function<void(std::size_t nth, const std::string& prefix, std::string_view name, const Value&)>;

  explicit ColumnPicker(Visit visit) : visit_(std::move(visit)) {}

  void field(std::string_view name, const Value& value) override { visit_(nth_++, prefixes_.back(), name, value); }
  void begin_group(std::string_view name) override { prefixes_.push_back(prefixes_.back() + std::string(name) + "_"); }
  void end_group() override { prefixes_.pop_back(); }

  void pick(const Table& table, std::size_t row) {
    nth_ = 0;
    table.describe(*this, row);
  }

 private:
  Visit visit_;
  std::size_t nth_ = 0;
  std::vector<std::string> prefixes_{""};
};

struct NumberColumn {
  std::string name;
  std::vector<std::int64_t> bits{};
  std::vector<std::uint8_t> nulls{};
  bool has_integers = false;
  bool has_reals = false;
  bool has_others = false;

  bool is_array() const { return !has_others && has_integers != has_reals; }
  bool has_nulls() const { return std::ranges::count(nulls, 1) > 0; }

  void describe_array(JsonWriter& json) const {
    if (!is_array()) return;
    json.field("type", has_reals ? "f8" : "i8");
    json.field("nulls", has_nulls());
  }

  void add(const Value& value) {
    const auto* const integer = std::get_if<Int128>(&value.data);
    const auto* const real = std::get_if<double>(&value.data);
    const bool fits = integer != nullptr && *integer == static_cast<std::int64_t>(*integer);
    const bool is_null = std::holds_alternative<std::monostate>(value.data);
    nulls.push_back(is_null ? 1 : 0);
    const std::int64_t whole = fits ? static_cast<std::int64_t>(*integer) : 0;
    bits.push_back(real == nullptr ? whole : std::bit_cast<std::int64_t>(*real));
    has_integers = has_integers || fits;
    has_reals = has_reals || real != nullptr;
    has_others = has_others || (!fits && real == nullptr && !is_null);
  }
};

void write_values(const Table& table, std::size_t column, JsonWriter& json) {
  json.begin_list("values");
  ColumnPicker picker(
      [&](std::size_t nth, const std::string& /*prefix*/, std::string_view /*name*/, const Value& value) {
        if (nth == column) json.field("", value);
      });
  for (std::size_t row = 0; row < table.size; ++row) picker.pick(table, row);
  json.end_group();
}

}  // namespace

void write_header_alone(const std::function<void(JsonWriter&)>& members, std::span<const Warning> warnings,
                        Output& output) {
  Output in_memory;
  write_json(members, warnings, in_memory);
  const std::string header = in_memory.take();
  output.write(bytes_of_items(std::vector<std::uint64_t>{header.size()}));
  output.write(header);
}

void write_columns(const Table& table, std::span<const Warning> warnings, Output& output) {
  std::vector<NumberColumn> columns;
  ColumnPicker picker([&](std::size_t nth, const std::string& prefix, std::string_view name, const Value& value) {
    if (nth == columns.size()) columns.push_back({prefix + std::string(name)});
    if (table.size > 0) columns[nth].add(value);
  });
  for (std::size_t row = 0; row < std::max<std::size_t>(table.size, 1); ++row) picker.pick(table, row);
  const auto describe = [&](JsonWriter& json) {
    json.field("rows", table.size);
    json.begin_list("columns");
    for (std::size_t nth = 0; const NumberColumn& column : columns) {
      json.begin_group("");
      json.field("name", column.name);
      column.describe_array(json);
      if (!column.is_array()) write_values(table, nth, json);
      json.end_group();
      ++nth;
    }
    json.end_group();
  };
  write_header_alone(describe, warnings, output);
  for (const NumberColumn& column : columns) {
    if (column.is_array()) output.write(bytes_of_items(column.bits));
    if (column.is_array() && column.has_nulls()) output.write(bytes_of_items(column.nulls));
  }
}

void write_columns(std::span<const ArrayColumn> columns, std::size_t rows, std::span<const Warning> warnings,
                   Output& output) {
  const auto describe = [&](JsonWriter& json) {
    json.field("rows", rows);
    json.table("columns", {columns.size(), [&](Fields& fields, std::size_t nth) {
                             fields.field("name", columns[nth].name);
                             fields.field("type", columns[nth].type);
                             fields.field("categories", columns[nth].categories);
                           }});
  };
  write_header_alone(describe, warnings, output);
  constexpr std::size_t at_a_time = std::size_t{256} * 1024;
  for (const ArrayColumn& column : columns) {
    for (const std::string_view piece : column.pieces) {
      for (std::size_t at = 0; at < piece.size(); at += at_a_time) output.write(piece.substr(at, at_a_time));
    }
  }
}

}  // namespace ranksight
