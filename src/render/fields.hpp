// A row is described once, as named values, and JSON and CSV are both written from that.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/ids.hpp"

namespace ranksight {

// Refers to the text or list that it was made from.
struct Value {
  using Data = std::variant<std::monostate, bool, Int128, double, std::string_view, std::span<const std::string>,
                            std::span<const std::int32_t>, std::span<const std::int64_t>, std::span<const double>>;

  Value() = default;
  Value(bool truth) : data(truth) {}
  Value(Int128 number) : data(number) {}
  template <std::integral Integer>
  Value(Integer number) : data(Int128{number}) {}
  Value(double number) : data(number) {}
  Value(std::string_view text) : data(text) {}
  Value(const char* text) : data(std::string_view(text)) {}
  Value(const std::string& text) : data(std::string_view(text)) {}
  template <class Item>
  Value(std::span<const Item> list) : data(list) {}
  template <class Item>
  Value(const std::vector<Item>& list) : data(std::span<const Item>(list)) {}
  template <class Item>
  Value(const std::optional<Item>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  Data data;
};

// Null for what the input cannot tell.
inline Value known_if(bool known, const Value& value) { return known ? value : Value(); }
inline Value unless_empty(std::string_view text) { return known_if(!text.empty(), text); }
inline Value rank_or_null(Rank rank) { return known_if(rank != no_rank, rank); }

// Digits that read back as the same number; empty for one that is not finite.
std::string number_text(double number);

class Fields {
 public:
  virtual ~Fields() = default;

  virtual void field(std::string_view name, const Value& value) = 0;
  virtual void begin_group(std::string_view name) = 0;
  virtual void end_group() = 0;
};

struct Table {
  std::size_t size = 0;

  // Every row has the same fields. Row `size` is a blank one, which gives a header when there is no other.
  std::function<void(Fields&, std::size_t)> describe;
};

// Of at most `most` rows. It refers to `rows`; `describe(fields, row)` must accept a default Row.
template <class Row, class Describe>
Table table_of(const std::vector<Row>& rows, std::size_t most, Describe describe) {
  const std::size_t size = std::min(most, rows.size());
  return {size, [&rows, size, describe](Fields& fields, std::size_t index) {
            if (index < size) {
              describe(fields, rows[index]);
            } else {
              describe(fields, Row{});
            }
          }};
}

}  // namespace ranksight
