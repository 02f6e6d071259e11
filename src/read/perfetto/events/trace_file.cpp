#include "read/perfetto/events/trace_file.hpp"

#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/unicode.hpp"
#include "read/flaws.hpp"
#include "read/perfetto/events/packets.hpp"

namespace ranksight::perfetto {
namespace {

constexpr Flaw lost_packets{"lost_packets", "loss",
                            "of events, which the tracer's buffer had no room for; trace with a larger one"};
constexpr Flaw unrelated_clocks{"unrelated_clocks", "file",
                                "with times of clocks that no snapshot ties together; they are taken as they are"};

// rocprof-sys gives real times, and calls them times since the host's start.
constexpr Time earliest_real_time = 1'000'000'000'000'000'000;

// Nothing if the field holds no packets.
ByteSource source_in(std::uint32_t key, std::string_view bytes) {
  if (key == bytes_field(50)) return zlib_source(bytes);
  return key == bytes_field(133) ? zstd_source(bytes) : ByteSource();
}

class PacketReader {
 public:
  PacketReader(const Input& input, Int128 shift, Destination& destination, TraceFile& file)
      : input_(input),
        shift_(shift),
        reading_(destination.reading),
        file_(file),
        writer_(destination, file.place.part),
        largest_packet_(std::min<std::size_t>(reading_.workspace.memory / 16, INT32_MAX)) {}

  void read() {
    const std::shared_ptr<ByteStream> stream = input_.stream();
    std::uint64_t told = 0;
    const auto source = [&](std::span<char> into) {
      const std::size_t size = stream->read(into);
      read_ += size;
      reading_.progress.advance(stream->stored_position() - told);
      told = stream->stored_position();
      return size;
    };
    const PacketStream::End end = add_packets(source, false);
    if (end == PacketStream::End::oversized && input_.stored_size() > largest_packet_) {
      throw Error(fmt::format("{}: one of its packets does not fit in memory. Raise --memory, or check the file.",
                              input_.name()));
    }
    file_.gpu_functions = writer_.finish(file_.tracks);
    Diagnostics& diagnostics = reading_.trace.diagnostics;
    input_.report_damage(*stream, diagnostics);
    file_.is_damaged = end != PacketStream::End::whole || damaged_ > 0;
    if (end != PacketStream::End::whole) diagnostics.note(flaws::cut_file, file_.place);
    if (damaged_ > 0) diagnostics.note(flaws::damaged_record, file_.place, damaged_);
    if (losses_ > 0 || has_overflowed_)
      diagnostics.note(lost_packets, file_.place, std::max<std::uint64_t>(losses_, 1));
    if (clocks_.has_unrelated()) diagnostics.note(unrelated_clocks, file_.place);
  }

 private:
  PacketStream::End add_packets(ByteSource source, bool is_nested) {
    PacketStream packets(std::move(source), largest_packet_);
    while (const std::optional<std::string_view> bytes = packets.next()) {
      try {
        add_packet(*bytes, is_nested);
      } catch (const protozero::exception&) {
        ++damaged_;
      } catch (const Malformed&) {
        ++damaged_;
      }
    }
    return packets.end();
  }

  void add_packet(std::string_view bytes, bool is_nested) {
    const Packet packet = decode_packet(bytes);
    Sequence& sequence = sequence_of(packet);
    if (packet.follows_loss || packet.clears_state) [[unlikely]]
      note_break(packet, sequence);
    sequence.has_begun = true;
    const bool is_snapshot = packet.has_rare_parts && add_rare_parts(bytes, packet, sequence, is_nested);
    if (sequence.has_lost_state && packet.needs_state) {
      has_overflowed_ = true;
      return;
    }
    if (!packet.interned.empty()) sequence.state.add_interned(packet.interned);
    const std::uint32_t clock = packet.clock != 0 ? packet.clock : sequence.state.clock;
    if (packet.event.data()) {
      add_event(packet, clock, sequence);
    } else if (packet.timestamp && !is_snapshot && std::ranges::count(sequence.clocks, clock, &OwnClock::id) > 0) {
      clocks_.convert(*packet.timestamp, clock, sequence.clocks);  // it may be an increment
    }
  }

  Sequence& sequence_of(const Packet& packet) {
    const std::uint64_t key = pack(packet.machine, packet.sequence);
    if (!latest_ || key != latest_key_) {
      latest_ = &sequences_[key];
      latest_key_ = key;
    }
    return *latest_;
  }

  // A sequence's first packet always claims a loss.
  void note_break(const Packet& packet, Sequence& sequence) {
    if (packet.follows_loss && sequence.has_begun && !packet.clears_state) ++losses_;
    if (packet.clears_state) sequence.state = IncrementalState();
    sequence.has_lost_state = !packet.clears_state;
  }

  // True if there is a snapshot of clocks among them.
  bool add_rare_parts(std::string_view bytes, const Packet& packet, Sequence& sequence, bool is_nested) {
    bool is_snapshot = false;
    for (Message field(bytes); field.next();) {
      if (!field.has_wire_type(protozero::pbf_wire_type::length_delimited)) {
        field.skip();
        continue;
      }
      const std::uint32_t key = field.tag_and_type();
      const std::string_view part = field.get_text();
      is_snapshot = is_snapshot || key == bytes_field(6);
      if (key == bytes_field(1)) file_.has_ftrace = true;
      if (key == bytes_field(6)) clocks_.add_snapshot(part, sequence.clocks);
      if (key == bytes_field(35)) add_statistics(part);
      if (key == bytes_field(44)) add_thread(part, packet, sequence.state);
      if (key == bytes_field(45)) file_.host = valid_utf8(bytes_at(part, 17));
      if (key == bytes_field(59)) sequence.state.set_defaults(part);
      if (key == bytes_field(60)) file_.tracks.describe(part, packet.machine);
      if (const ByteSource source = source_in(key, part)) unpack(source, is_nested);
    }
    return is_snapshot;
  }

  void unpack(const ByteSource& source, bool is_nested) {
    const auto checked = [&](std::span<char> into) {
      const std::size_t size = source(into);
      check_unpacked_size(unpacked_ += size, read_, input_.name());
      return size;
    };
    if (is_nested || add_packets(checked, true) != PacketStream::End::whole) throw Malformed("compressed packets");
  }

  // Of each buffer: the chunks that were overwritten or discarded, and the packets that writers dropped.
  void add_statistics(std::string_view statistics) {
    for_each_at(statistics, 1, [&](std::string_view buffer) {
      for (const std::uint32_t count : {3U, 18U, 19U})
        has_overflowed_ = has_overflowed_ || number_at(buffer, count) > 0;
    });
  }

  void add_thread(std::string_view descriptor, const Packet& packet, IncrementalState& state) {
    state.thread_track = file_.tracks.describe_thread(descriptor, packet.machine).uuid;
    state.time_us = number_at(descriptor, 6);
  }

  void add_event(const Packet& packet, std::uint32_t clock, Sequence& sequence) {
    file_.has_events = true;
    clocks_.settle();
    Int128 time = packet.timestamp ? clocks_.convert(*packet.timestamp, clock, sequence.clocks) : 0;
    event_.decode(packet.event, sequence.state);
    if (event_.phase == 'M') return;
    if (event_.time_us) {
      time = clocks_.convert(*event_.time_us * 1000, TraceClocks::monotonic, sequence.clocks);
    } else if (!packet.timestamp) {
      throw Malformed("an event has no time");
    }
    if (time < earliest_real_time) time += shift_;
    if (!is_valid_time(time)) throw Malformed("a time is out of range");
    writer_.add(event_, static_cast<Time>(time), track_of(packet, sequence.state), sequence);
    if (event_.lacks_name) ++damaged_;
  }

  Track& track_of(const Packet& packet, const IncrementalState& state) {
    Track& track = file_.tracks[event_.track.value_or(state.track.value_or(state.thread_track.value_or(0)))];
    if (!event_.legacy || (!event_.legacy->pid && !event_.legacy->tid)) return track;
    const std::int64_t pid = event_.legacy->pid ? *event_.legacy->pid : track.pid.value_or(0);
    return file_.tracks.of_thread(pid, event_.legacy->tid.value_or(-1), packet.machine);
  }

  const Input& input_;
  Int128 shift_;
  Reading& reading_;
  TraceFile& file_;
  EventWriter writer_;
  std::size_t largest_packet_;
  TraceClocks clocks_;
  TrackEvent event_;
  std::map<std::uint64_t, Sequence> sequences_;
  Sequence* latest_ = nullptr;
  std::uint64_t latest_key_ = 0;
  std::uint64_t read_ = 0;
  std::uint64_t unpacked_ = 0;
  std::uint64_t damaged_ = 0;
  std::uint64_t losses_ = 0;
  bool has_overflowed_ = false;
};

}  // namespace

Extent TraceFile::extent() const {
  Extent all;
  for (const Track& track : tracks.all()) {
    for (const TrackLane& lane : track.lanes) all.cover(lane.extent);
  }
  return all;
}

std::optional<Int128> epoch_of(const Input& input) {
  const std::shared_ptr<ByteStream> stream = input.stream();
  TraceClocks clocks;
  OwnClocks own;
  try {
    for_each_at(stream->peek(Input::head_size), 1, [&](std::string_view packet) {
      if (!clocks.epoch()) clocks.add_snapshot(bytes_at(packet, 6), own);
    });
  } catch (const protozero::exception&) {  // NOLINT(bugprone-empty-catch): the head ends within a packet
  }
  return clocks.epoch();
}

void read_trace_file(const Input& input, Int128 shift, Destination& destination, TraceFile& file) {
  PacketReader(input, shift, destination, file).read();
}

}  // namespace ranksight::perfetto
