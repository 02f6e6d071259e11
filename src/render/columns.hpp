// A table as whole columns, for a program that takes them over as they are.
//
// The length of a JSON header comes first, in 8 bytes. Its `columns` each have a `name`, and then either their `values`
// or the `type` of an array, as NumPy names it. The arrays follow in that order. A `u1` array comes after one with
// `nulls`, and marks them. One with `categories` holds places in that list.
#pragma once

#include <span>

#include "base/diagnostics.hpp"
#include "render/json.hpp"

namespace ranksight {

struct ArrayColumn {
  std::string name;
  std::string_view type;
  std::vector<std::string_view> pieces{};  // of its bytes
  std::optional<std::vector<std::string>> categories{};
};

template <class Item>
std::string_view bytes_of_items(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

// Each of these writes one whole message.
void write_columns(const Table& table, std::span<const Warning> warnings, Output& output);
void write_columns(std::span<const ArrayColumn> columns, std::size_t rows, std::span<const Warning> warnings,
                   Output& output);
void write_header_alone(const std::function<void(JsonWriter&)>& members, std::span<const Warning> warnings,
                        Output& output);

}  // namespace ranksight
