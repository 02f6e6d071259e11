// The least work that a reader of Perfetto traces does: protozero walks the fields that `profile` uses, in a file that
// is read a piece at a time, and keeps nothing. It takes only the benchmarks' own files, in which kernels have the
// category 2.
#include <iostream>

#if RANKSIGHT_HAS_PROTOZERO
#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <string>

#include "base/file.hpp"

namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

constexpr std::uint64_t kernel_category = 2;

struct Walker {
  std::uint64_t events = 0;
  std::uint64_t sum = 0;

  void add_scalar(pbf_reader& field) {
    if (field.has_wire_type(pbf_wire_type::varint)) {
      sum += field.get_uint64();
    } else if (field.has_wire_type(pbf_wire_type::fixed64)) {
      sum += field.get_fixed64();
    } else {
      field.skip();
    }
  }

  void add_event(pbf_reader event) {
    bool is_kernel = false;
    while (event.next()) {
      if (event.tag() == 3) {
        is_kernel = event.get_uint64() == kernel_category;
      } else if (event.tag() == 4 && is_kernel) {
        for (pbf_reader argument = event.get_message(); argument.next();) add_scalar(argument);
      } else {
        add_scalar(event);
      }
    }
    ++events;
  }

  void add_packet(pbf_reader packet) {
    while (packet.next()) {
      if (packet.tag() == 11) {
        add_event(packet.get_message());
      } else {
        add_scalar(packet);
      }
    }
  }

  void add_file(const ranksight::File& file) {
    constexpr std::size_t longest_packet = 8192;
    std::string buffer(std::size_t{128} * 1024, '\0');
    for (std::uint64_t offset = 0;;) {
      const std::size_t size = file.read_at(offset, buffer);
      if (size == 0) break;
      pbf_reader trace(buffer.data(), size);
      const std::size_t kept = size == buffer.size() ? longest_packet : 0;
      while (trace.length() > kept && trace.next()) add_packet(trace.get_message());
      offset += size - trace.length();
    }
  }
};

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: protozero_floor TRACE");
  Walker walker;
  walker.add_file(ranksight::File::open(arguments[1]));
  std::cout << walker.events << ' ' << walker.sum << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
#else
int main() {
  std::cerr << "this build has no protozero\n";
  return 1;
}
#endif
