// Values as bytes, for another process of the same program. Nothing stored may use this: it follows the memory's
// layout.
#pragma once

#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>

#include "base/bytes.hpp"

namespace ranksight {
namespace encoding {

// A class lists what it sends as `static auto members(auto& self) { return std::tie(...); }`.
template <class Value>
concept HasMembers = requires(Value& value) { Value::members(value); };

template <class Value>
concept IsPair = requires { typename Value::second_type; };

template <class Value>
concept IsPlain =
    std::is_trivially_copyable_v<Value> && !HasMembers<Value> && !IsPair<Value> && !std::ranges::view<Value>;

template <class Value>
concept IsPlainArray = std::ranges::contiguous_range<Value> && IsPlain<std::ranges::range_value_t<Value>>;

template <class Value>
void write(const Value& value, std::string& out) {
  const auto write_each = [&](const auto&... parts) { (write(parts, out), ...); };
  if constexpr (HasMembers<Value>) {
    std::apply(write_each, Value::members(value));
  } else if constexpr (IsPlain<Value>) {
    ByteWriter(out).little(value);
  } else if constexpr (IsPlainArray<Value>) {
    ByteWriter(out).text({reinterpret_cast<const char*>(value.data()), value.size() * sizeof(*value.data())});
  } else if constexpr (std::ranges::range<Value>) {
    ByteWriter(out).varint(value.size());
    for (const auto& item : value) write(item, out);
  } else {
    std::apply(write_each, value);
  }
}

template <class Value>
void read(Value& value, ByteReader& in);

template <class Collection>
void read_item(Collection& collection, ByteReader& in) {
  if constexpr (requires { typename Collection::mapped_type; }) {
    typename Collection::key_type key{};
    read(key, in);
    read(collection[key], in);
  } else {
    typename Collection::value_type item{};
    read(item, in);
    collection.insert(collection.end(), std::move(item));
  }
}

template <class Value>
void read(Value& value, ByteReader& in) {
  const auto read_each = [&](auto&... parts) { (read(parts, in), ...); };
  if constexpr (HasMembers<Value>) {
    std::apply(read_each, Value::members(value));
  } else if constexpr (IsPlain<Value>) {
    std::ranges::copy(in.bytes(sizeof value), reinterpret_cast<char*>(&value));
  } else if constexpr (IsPlainArray<Value>) {
    const std::string_view bytes = in.text();
    value.resize(bytes.size() / sizeof(*value.data()));
    std::ranges::copy(bytes, reinterpret_cast<char*>(value.data()));
  } else if constexpr (std::ranges::range<Value>) {
    value.clear();
    for (std::uint64_t left = in.varint(); left > 0; --left) read_item(value, in);
  } else {
    std::apply(read_each, value);
  }
}

}  // namespace encoding

template <class Value>
std::string encoded(const Value& value) {
  std::string bytes;
  encoding::write(value, bytes);
  return bytes;
}

template <class Value>
void decode(std::string_view bytes, Value& value) {
  ByteReader in(bytes);
  encoding::read(value, in);
}

}  // namespace ranksight
