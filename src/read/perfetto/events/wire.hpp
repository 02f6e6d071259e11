// A field is matched by its number and its wire type together, so one of another type is passed over as unknown.
// The numbers are those of Perfetto's protos/perfetto/trace/perfetto_trace.proto.
#pragma once

#include <protozero/pbf_reader.hpp>

#include <string_view>

namespace ranksight::perfetto {

// Throws protozero::exception on what is no message.
class Message : public protozero::pbf_reader {
 public:
  explicit Message(std::string_view bytes) : pbf_reader(bytes.data(), bytes.size()) {}

  std::string_view get_text() {
    const protozero::data_view view = get_view();
    return {view.data(), view.size()};
  }

  // protozero's get_bool reads before it checks the bounds.
  bool get_flag() { return get_uint64() != 0; }
};

constexpr std::uint32_t varint_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t fixed_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed64);
}
constexpr std::uint32_t bytes_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

// Of the first such field; 0 or empty if there is none.
inline std::uint64_t number_at(std::string_view bytes, std::uint32_t number) {
  Message message(bytes);
  return message.next(number, protozero::pbf_wire_type::varint) ? message.get_uint64() : 0;
}
inline std::string_view bytes_at(std::string_view bytes, std::uint32_t number) {
  Message message(bytes);
  return message.next(number, protozero::pbf_wire_type::length_delimited) ? message.get_text() : std::string_view();
}

template <class Visit>
void for_each_at(std::string_view bytes, std::uint32_t number, Visit visit) {
  for (Message message(bytes); message.next(number, protozero::pbf_wire_type::length_delimited);)
    visit(message.get_text());
}

}  // namespace ranksight::perfetto
