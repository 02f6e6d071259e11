#include "read/perfetto/events/packets.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <memory>

#include "base/bytes.hpp"
#include "read/perfetto/events/wire.hpp"

namespace ranksight::perfetto {

ByteSource zlib_source(std::string_view packed) {
  const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* one) {
    inflateEnd(one);
    delete one;
  });
  if (inflateInit(stream.get()) != Z_OK) throw std::bad_alloc();
  stream->next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream->avail_in = static_cast<uInt>(packed.size());
  return [stream](std::span<char> into) {
    stream->next_out = reinterpret_cast<Bytef*>(into.data());
    stream->avail_out = static_cast<uInt>(into.size());
    const int status = inflate(stream.get(), Z_NO_FLUSH);
    if (status != Z_STREAM_END && (status != Z_OK || stream->avail_out > 0)) throw Malformed("zlib");
    return into.size() - stream->avail_out;
  };
}

ByteSource zstd_source(std::string_view packed) {
  const std::shared_ptr<ZSTD_DStream> stream(ZSTD_createDStream(), ZSTD_freeDStream);
  if (!stream) throw std::bad_alloc();
  return [stream, in = ZSTD_inBuffer{packed.data(), packed.size(), 0}, is_done = false](std::span<char> into) mutable {
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    while (out.pos < out.size && (!is_done || in.pos != in.size)) {
      const std::size_t left = ZSTD_decompressStream(stream.get(), &out, &in);
      is_done = left == 0;
      if (ZSTD_isError(left) != 0 || (!is_done && in.pos == in.size && out.pos < out.size)) throw Malformed("zstd");
    }
    return out.pos;
  };
}

std::optional<std::string_view> PacketStream::next() {
  constexpr std::size_t longest_header = 1 + protozero::max_varint_length;
  if (rest_.size() < longest_header) refill(longest_header);
  if (rest_.empty()) return std::nullopt;
  const auto stop = [&](End end) {
    end_ = end;
    return std::nullopt;
  };
  if (rest_.front() != static_cast<char>(bytes_field(1))) return stop(End::garbled);
  const char* begin = rest_.data() + 1;
  std::uint64_t size = 0;
  try {
    size = protozero::decode_varint(&begin, rest_.data() + rest_.size());
  } catch (const protozero::exception&) {
    return stop(End::cut);
  }
  rest_.remove_prefix(static_cast<std::size_t>(begin - rest_.data()));
  if (size > largest_packet_) return stop(End::oversized);
  if (size > rest_.size() && !refill(size)) return stop(End::cut);
  const std::string_view packet(rest_.data(), size);
  rest_.remove_prefix(size);
  return packet;
}

// The buffer grows only as fast as bytes come, whatever size a packet claims.
bool PacketStream::refill(std::size_t wanted) {
  constexpr std::size_t least_size = std::size_t{128} * 1024;
  std::size_t held = rest_.size();
  if (held > 0) std::memmove(buffer_.data(), rest_.data(), held);
  for (bool has_more = true; held < wanted && has_more; has_more = held == buffer_.size()) {
    if (held == buffer_.size()) buffer_.resize(std::max(least_size, std::min(2 * held, wanted)));
    held += source_(std::span(buffer_).subspan(held));
  }
  rest_ = {buffer_.data(), held};
  return held >= wanted;
}

[[gnu::flatten]] Packet decode_packet(std::string_view bytes) {
  Packet packet;
  for (Message field(bytes); field.next();) {
    switch (field.tag_and_type()) {
      case varint_field(3):  // the user, which all packets have
        field.get_uint64();
        break;
      case varint_field(8):
        packet.timestamp = field.get_uint64();
        break;
      case varint_field(10):
        packet.sequence = field.get_uint32();
        break;
      case bytes_field(11):
        packet.event = field.get_text();
        break;
      case bytes_field(12):
        packet.interned = field.get_text();
        break;
      case varint_field(13): {
        const std::uint32_t flags = field.get_uint32();
        if ((flags & 1U) != 0) packet.clears_state = true;
        packet.needs_state = (flags & 2U) != 0;
        break;
      }
      case varint_field(41):
        packet.clears_state = field.get_flag() || packet.clears_state;
        break;
      case varint_field(42):
        packet.follows_loss = field.get_flag();
        break;
      case varint_field(58):
        packet.clock = field.get_uint32();
        break;
      case varint_field(98):
        packet.machine = field.get_uint32();
        break;
      default:
        if (field.has_wire_type(protozero::pbf_wire_type::length_delimited)) packet.has_rare_parts = true;
        field.skip();
    }
  }
  return packet;
}

}  // namespace ranksight::perfetto
