// The least work that a reader of Chrome traces does: one simdjson thread reads the fields of 1 MB batches and keeps
// nothing. It takes only the benchmarks' own files, in which "[\n" comes before the events and "},\n" only between
// them.
#include <simdjson.h>

#include <cstdint>
#include <iostream>
#include <string>

#include "base/file.hpp"

namespace {

struct Sums {
  std::uint64_t events = 0;
  std::uint64_t others = 0;
  double times = 0;
};

void read_event(simdjson::ondemand::object event, Sums& sums) {
  for (simdjson::ondemand::field field : event) {
    const simdjson::ondemand::raw_json_string key = field.key();
    if (key == "ts" || key == "dur") {
      sums.times += field.value().get_double().value();
    } else if (key == "pid" || key == "tid") {
      sums.others += field.value().get_uint64().value();
    } else if (key == "ph" || key == "name" || key == "cat") {
      sums.others += field.value().get_string().value().size();
    }
  }
  ++sums.events;
}

Sums read_file(const ranksight::File& file) {
  constexpr std::size_t batch_size = std::size_t{1} << 20U;
  std::string buffer(batch_size + simdjson::SIMDJSON_PADDING, ' ');
  simdjson::ondemand::parser parser;
  Sums sums;
  file.read_at(0, {buffer.data(), batch_size});
  for (std::uint64_t offset = buffer.find("[\n");;) {
    const std::string_view text(buffer.data(), file.read_at(offset, {buffer.data(), batch_size}));
    const bool is_last = text.size() < batch_size;
    const std::size_t end = is_last ? text.rfind(']') : text.rfind("},\n") + 1;
    buffer.front() = '[';
    buffer[end] = ']';
    simdjson::ondemand::document batch = parser.iterate(buffer.data(), end + 1, buffer.size());
    for (auto event : batch.get_array()) read_event(event.get_object(), sums);
    if (is_last) return sums;
    offset += end;
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: simdjson_floor TRACE");
  const Sums sums = read_file(ranksight::File::open(arguments[1]));
  std::cout << sums.events << ' ' << sums.others << ' ' << sums.times << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
