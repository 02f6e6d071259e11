#include "read/mpe/info.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <set>

#include "base/bytes.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"

namespace ranksight::mpe {
namespace {

constexpr std::string_view integer_types = "hdl";
constexpr std::string_view all_types = "hdlxXeEs";

std::string key_of_label(std::string_view label) {
  constexpr std::string_view punctuation = " \t\r\n,;:=()[]";
  const std::size_t first = label.find_first_not_of(punctuation);
  if (first == std::string_view::npos) return "value";
  return std::string(label.substr(first, label.find_last_not_of(" \t\r\n,;:=([") + 1 - first));
}

// Takes the next value's bytes off `info`. Empty if they are not all there, or the type is unknown.
std::optional<std::string_view> take_value(char type, std::string_view& info) {
  constexpr std::array<std::size_t, all_types.size()> sizes = {2, 4, 8, 4, 8, 4, 8, 2};
  const std::size_t position = all_types.find(type);
  if (position == std::string_view::npos) return std::nullopt;
  std::size_t size = sizes[position];
  if (type == 's' && info.size() >= size) size += load_big<std::uint16_t>(info.data());
  if (size > info.size()) return std::nullopt;
  const std::string_view value = info.substr(0, size);
  info.remove_prefix(size);
  return value;
}

std::int64_t integer_value(std::string_view value) {
  if (value.size() == 2) return load_big<std::int16_t>(value.data());
  return value.size() == 4 ? load_big<std::int32_t>(value.data()) : load_big<std::int64_t>(value.data());
}

template <class Real>
std::string real_json(std::string_view value) {
  const auto number = load_big<Real>(value.data());
  return std::isfinite(number) ? fmt::format("{}", number) : "null";
}

std::string value_json(char type, std::string_view value) {
  switch (type) {
    case 's':
      return json_string(value.substr(2));
    case 'e':
      return real_json<float>(value);
    case 'E':
      return real_json<double>(value);
    case 'x':
      return fmt::format("\"{:#x}\"", load_big<std::uint32_t>(value.data()));
    case 'X':
      return fmt::format("\"{:#x}\"", load_big<std::uint64_t>(value.data()));
    default:
      return std::to_string(integer_value(value));
  }
}

}  // namespace

InfoLayout::InfoLayout(std::span<const std::string> labels, std::string_view types) {
  std::set<std::string> taken;
  for (std::size_t index = 0; index < types.size(); ++index) {
    std::string key = key_of_label(index < labels.size() ? labels[index] : "");
    const std::string lower = lower_case(key);
    const bool is_size = contains(lower, "size") || contains(lower, "byte") || contains(lower, "length");
    while (!taken.insert(key).second) key += fmt::format(" {}", index + 1);
    fields_.push_back({json_string(key), types[index], is_size && contains(integer_types, types.substr(index, 1))});
  }
}

InfoLayout InfoLayout::of_format(std::string_view format) {
  std::vector<std::string> labels(1);
  std::string types;
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] == '%' && at + 1 < format.size() && is_letter(format[at + 1])) {
      types += format[++at];
      labels.emplace_back();
    } else {
      labels.back() += format[at];
    }
  }
  return {labels, types};
}

std::string InfoLayout::json(std::string_view info) const {
  std::string text;
  for (const Field& field : fields_) {
    const std::optional<std::string_view> value = take_value(field.type, info);
    if (!value) break;
    text += fmt::format("{}{}:{}", text.empty() ? '{' : ',', field.key, value_json(field.type, *value));
  }
  return text.empty() ? text : text + '}';
}

std::uint64_t InfoLayout::message_size(std::string_view info) const {
  for (const Field& field : fields_) {
    const std::optional<std::string_view> value = take_value(field.type, info);
    if (!value) break;
    if (field.is_size) return static_cast<std::uint64_t>(std::max<std::int64_t>(integer_value(*value), 0));
  }
  return 0;
}

}  // namespace ranksight::mpe
