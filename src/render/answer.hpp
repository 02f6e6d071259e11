#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <span>

#include "base/diagnostics.hpp"
#include "render/fields.hpp"
#include "render/json.hpp"
#include "render/page.hpp"

namespace ranksight {

enum class OutputFormat { text, json, csv };

// How many rows to show.
class Top {
 public:
  static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

  Top() = default;

  // 0 is all.
  explicit Top(std::size_t asked) : asked_(asked == 0 ? all : asked) {}

  std::size_t in_text(std::size_t by_default) const { return asked_.value_or(by_default); }
  std::size_t in_data() const { return asked_.value_or(all); }

 private:
  std::optional<std::size_t> asked_;
};

// A result in each format. It refers to the values that it was made from.
struct Answer {
  std::function<void(Page&)> text;
  std::function<void(JsonWriter&)> json;  // its members, without the schema and the warnings
  Table csv;
};

// One whole document, with the schema and the warnings.
void write_json(const std::function<void(JsonWriter&)>& members, std::span<const Warning> warnings, Output& output);

void write_answer(const Answer& answer, std::span<const Warning> warnings, OutputFormat format, Output& output);

}  // namespace ranksight
