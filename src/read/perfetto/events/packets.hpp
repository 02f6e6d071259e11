#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ranksight::perfetto {

// Fills what it is given, unless its bytes end first.
using ByteSource = std::function<std::size_t(std::span<char>)>;

// Of a packet that holds others. They throw Malformed where the bytes are corrupt.
ByteSource zlib_source(std::string_view packed);
ByteSource zstd_source(std::string_view packed);

// Cuts a trace into its packets, and holds few of them at a time.
class PacketStream {
 public:
  enum class End : std::uint8_t { whole, cut, garbled, oversized };

  PacketStream(ByteSource source, std::size_t largest_packet)
      : source_(std::move(source)), largest_packet_(largest_packet) {}

  // Valid until the next call.
  std::optional<std::string_view> next();

  // Why `next` gave nothing.
  End end() const { return end_; }

 private:
  bool refill(std::size_t wanted);

  ByteSource source_;
  std::size_t largest_packet_;
  std::string buffer_;
  std::string_view rest_;
  End end_ = End::whole;
};

// A TracePacket. A part that it lacks has no data.
struct Packet {
  std::optional<std::uint64_t> timestamp{};
  std::uint32_t sequence = 0;
  std::uint32_t clock = 0;
  std::uint32_t machine = 0;
  bool clears_state = false;
  bool needs_state = false;
  bool follows_loss = false;
  std::string_view event{};
  std::string_view interned{};
  bool has_rare_parts = false;  // any other than these
};

Packet decode_packet(std::string_view bytes);

}  // namespace ranksight::perfetto
