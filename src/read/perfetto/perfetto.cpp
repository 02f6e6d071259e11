// A trace has no signature: it is a row of packets, each under field number 1, as many other protobuf files are. So
// it is known by the numbers and types of its packets' fields. That needs no library, and stops at the head's end.
#include "read/perfetto/perfetto.hpp"

#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "read/perfetto/events/traces.hpp"

namespace ranksight::perfetto {
namespace {

enum class Likeness : std::uint8_t { unlike, possible, like };

bool is_among(std::uint64_t number, std::initializer_list<std::uint64_t> numbers) {
  return std::ranges::find(numbers, number) != numbers.end();
}

// One field. `bytes` is cut short if the head ends within it.
struct HeadField {
  explicit HeadField(ByteReader& in) {
    const std::uint64_t key = in.varint();
    number = key >> 3U;
    is_varint = key % 8 == 0;
    has_length = key % 8 == 2;
    if (number == 0 || !is_among(key % 8, {0, 1, 2, 5})) throw Malformed("no field");
    const std::uint64_t fixed_size = key % 8 == 1 ? 8 : 4;
    const std::uint64_t size = is_varint || has_length ? in.varint() : fixed_size;
    if (is_varint) return;
    is_cut = size > in.rest().size();
    bytes = in.bytes(is_cut ? in.rest().size() : size);
  }

  std::uint64_t number = 0;
  bool is_varint = false;
  bool has_length = false;
  bool is_cut = false;
  std::string_view bytes;
};

bool is_message(std::string_view bytes) try {
  for (ByteReader in(bytes); !in.at_end();) {
    if (HeadField(in).is_cut) return false;
  }
  return !bytes.empty();
} catch (const Malformed&) {
  return false;
}

// The numbers are those of TracePacket.
Likeness likeness_of(const HeadField& packet) {
  bool has_origin = false;   // a user, a time or a sequence
  bool has_content = false;  // under a low number, as any message may have
  bool is_telling = false;
  for (ByteReader in(packet.bytes); !in.at_end();) {
    const HeadField field(in);
    const bool is_scalar = is_among(field.number, {3, 8, 10, 13, 41, 42, 58, 79, 87});
    const bool is_content = is_among(field.number, {1, 2, 5, 6, 7, 9, 11, 12});
    const bool is_description = is_among(field.number, {33, 35, 43, 44, 45, 59, 60, 69, 89});
    const bool is_packed = field.number == 50 || field.number == 133;
    if ((is_scalar && !field.is_varint) || ((is_content || is_description || is_packed) && !field.has_length) ||
        (field.is_cut && !packet.is_cut))
      return Likeness::unlike;
    has_origin = has_origin || is_scalar;
    has_content = has_content || (is_content && is_message(field.bytes));
    is_telling = is_telling || (is_description && is_message(field.bytes)) ||
                 (is_packed && (field.bytes.starts_with('\x78') || field.bytes.starts_with("\x28\xB5\x2F\xFD")));
  }
  return is_telling || (has_origin && has_content) ? Likeness::like : Likeness::possible;
}

bool is_trace(const Input& input) {
  constexpr int enough = 2;
  int alike = 0;
  ByteReader in(input.head());
  try {
    while (!in.at_end() && alike < enough) {
      const HeadField packet(in);
      if (packet.number != 1 || !packet.has_length) return false;
      const Likeness likeness = likeness_of(packet);
      if (likeness == Likeness::unlike) return false;
      if (likeness == Likeness::like) ++alike;
    }
  } catch (const Malformed&) {
    if (!in.at_end()) return false;
  }
  return alike > 0;
}

}  // namespace

#if !RANKSIGHT_HAS_PROTOZERO
void read_traces(std::span<const Input> inputs, Reading& /*reading*/) {
  throw Error(
      fmt::format("{}: this is a Perfetto trace, but ranksight was built without protozero. Install it (Debian: "
                  "libprotozero-dev) and build again, or convert the trace with Perfetto's `traceconv json`.",
                  inputs.front().name()));
}
#endif

const Format format{.name = "perfetto", .recognises = is_trace, .read = read_traces, .has_bulky_details = true};

}  // namespace ranksight::perfetto
