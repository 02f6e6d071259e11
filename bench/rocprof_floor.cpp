// The least work that a reader of rocprofv3's JSON does: one simdjson thread reads the same fields of the records, and
// keeps nothing. It takes only the benchmark's own files, in which a line of records is about 100 kB long.
#include <simdjson.h>

#include <cstdint>
#include <iostream>
#include <string>

#include "base/file.hpp"

namespace {

std::uint64_t sum_of_fields(simdjson::ondemand::object object) {
  std::uint64_t sum = 0;
  for (simdjson::ondemand::field field : object) {
    const simdjson::ondemand::raw_json_string key = field.key();
    if (key == "kind" || key == "operation" || key == "thread_id" || key == "start_timestamp" ||
        key == "end_timestamp" || key == "kernel_id") {
      sum += field.value().get_uint64().value();
    } else if (key == "correlation_id") {
      sum += field.value().find_field("internal").get_uint64().value();
    } else if (key == "stream_id" || key == "agent_id" || key == "queue_id") {
      sum += field.value().find_field("handle").get_uint64().value();
    } else if (key == "grid_size") {
      for (simdjson::ondemand::field side : field.value().get_object()) sum += side.value().get_uint64().value();
    } else if (key == "dispatch_info") {
      sum += sum_of_fields(field.value().get_object());
    }
  }
  return sum;
}

void print_sums(const ranksight::File& file) {
  constexpr std::size_t piece_size = std::size_t{1} << 20U;
  std::string buffer(1 + piece_size + simdjson::SIMDJSON_PADDING, ' ');
  simdjson::ondemand::parser parser;
  std::uint64_t records = 0;
  std::uint64_t sum = 0;
  for (std::uint64_t offset = 0; offset < file.size();) {
    const std::string_view text(&buffer[1], file.read_at(offset, {&buffer[1], piece_size}));
    std::size_t begin = 0;
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', begin = end + 1)) {
      if (!text.substr(begin).starts_with(R"({"size")")) continue;
      const std::size_t size = end - begin + 1;  // the line ends in a comma or a blank
      buffer[begin] = '[';
      buffer[begin + size - 1] = ']';
      simdjson::ondemand::document line = parser.iterate(&buffer[begin], size, size + simdjson::SIMDJSON_PADDING);
      for (auto record : line.get_array()) {
        sum += sum_of_fields(record.get_object());
        ++records;
      }
    }
    if (begin == 0) throw std::runtime_error("a line is too long");
    offset += begin;
  }
  std::cout << records << ' ' << sum << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: rocprof_floor RESULTS");
  print_sums(ranksight::File::open(arguments[1]));
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
