// The least work that a reader of flight recorder dumps does: simdjson parses each file, and the entries' numbers and
// texts are read and not kept.
#include <simdjson.h>

#include <cstdint>
#include <iostream>
#include <span>

namespace {

std::uint64_t sum_of(simdjson::dom::element value) {
  if (value.is_int64()) return static_cast<std::uint64_t>(value.get_int64().value());
  if (value.is_string()) return value.get_string().value().size();
  std::uint64_t sum = 0;
  if (value.is_array()) {
    for (const simdjson::dom::element item : simdjson::dom::array(value)) sum += sum_of(item);
  }
  return sum;
}

}  // namespace

int main(int count, char** arguments) try {
  simdjson::dom::parser parser;
  std::uint64_t entries = 0;
  std::uint64_t sum = 0;
  for (const char* const path : std::span(arguments, static_cast<std::size_t>(count)).subspan(1)) {
    for (const simdjson::dom::element entry : simdjson::dom::array(parser.load(path)["entries"])) {
      for (const auto [key, value] : simdjson::dom::object(entry)) sum += key.size() + sum_of(value);
      ++entries;
    }
  }
  std::cout << entries << ' ' << sum << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
