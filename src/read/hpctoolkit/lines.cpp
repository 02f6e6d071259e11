#include "read/hpctoolkit/lines.hpp"

#include <algorithm>
#include <limits>

#include "base/bytes.hpp"
#include "read/flaws.hpp"
#include "read/hpctoolkit/database.hpp"
#include "read/lane_writer.hpp"
#include "read/sharing.hpp"

namespace ranksight::hpctoolkit {
namespace {

constexpr Flaw unknown_context{"unknown_context", "record", "whose call path is unknown shown as <unknown context>"};
constexpr Flaw unknown_rank{"unknown_rank", "trace line", "whose rank is unknown given one by its place in order"};

constexpr std::size_t piece_records = 16'384;

template <class Number, bool BigEndian>
Number load(const char* at) {
  return BigEndian ? load_big<Number>(at) : load_little<Number>(at);
}

// Ends each line where the next in the file begins.
void separate(std::vector<Line>& lines, const std::vector<LaneId>& lanes, Trace& trace) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (lines[index].records.begin < lines[index].records.end) order.push_back(index);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return lines[index].records.begin; });
  for (std::size_t at = 1; at < order.size(); ++at) {
    Records& before = lines[order[at - 1]].records;
    const std::uint64_t room = lines[order[at]].records.begin - before.begin;
    if (before.end - before.begin <= room) continue;
    before.end = before.begin + room - room % before.stride;
    trace.diagnostics.note(damaged_line, trace.lanes.place(lanes[order[at - 1]]));
  }
}

}  // namespace

// Turns the records of one line into samples.
class LineWriter::Decoder {
 public:
  Decoder(LineWriter& owner, LaneId lane, const Records& records)
      : owner_(owner), timer_(owner.timer_), lane_(lane), records_(records), writer_(owner.reading_, lane) {
    if (nanoseconds_per_second % timer_.ticks_per_second != 0) return;
    tick_ = nanoseconds_per_second / timer_.ticks_per_second;
    const std::uint64_t valid = static_cast<std::uint64_t>(time_limit) / tick_;
    usual_first_ = has_range() ? timer_.first : 0;
    usual_count_ = (has_range() ? timer_.last : valid) - usual_first_ + 1;
  }

  // False if the line ends within these whole records.
  template <bool BigEndian>
  bool decode(std::string_view piece) {
    const std::span<const std::atomic<ContextId>> resolved = owner_.paths_.resolved();
    const std::uint64_t first = usual_first_;
    const std::uint64_t count = usual_count_;
    const std::uint64_t tick = tick_;
    const std::size_t stride = records_.stride;
    for (std::size_t at = 0; at < piece.size(); at += stride) {
      const auto ticks = load<std::uint64_t, BigEndian>(&piece[at]);
      const auto id = load<std::uint32_t, BigEndian>(&piece[at + 8]);
      const ContextId context =
          id < resolved.size() ? resolved[id].load(std::memory_order_acquire) : CallPaths::pending;
      if (ticks - first < count && context != CallPaths::pending) [[likely]] {
        writer_.sample(static_cast<Time>(ticks * tick), context);
      } else if (!decode_unusual(piece, at, id)) {
        return false;
      }
    }
    return true;
  }

  void finish() {
    writer_.finish();
    if (damaged_ == 0 && unknown_ == 0) return;
    Trace& trace = owner_.reading_.trace;
    trace.diagnostics.note(flaws::damaged_record, trace.lanes.place(lane_), damaged_);
    trace.diagnostics.note(unknown_context, trace.lanes.place(lane_), unknown_);
  }

  void note_damage() { ++damaged_; }

 private:
  Int128 nanoseconds(std::uint64_t ticks) const {
    return rounded_mean(Int128{ticks} * nanoseconds_per_second, timer_.ticks_per_second);
  }

  bool has_range() const { return timer_.first < timer_.last && is_valid_time(nanoseconds(timer_.last)); }

  std::uint64_t ticks_at(std::string_view piece, std::size_t at) const {
    return records_.big_endian ? load_big<std::uint64_t>(&piece[at]) : load_little<std::uint64_t>(&piece[at]);
  }

  // One wild time would stretch the run, and hold up all the records after it. The declared range alone proves
  // nothing, so the time must also be further from its neighbours than the run is long.
  bool is_stray(std::string_view piece, std::size_t at) const {
    const std::uint64_t ticks = ticks_at(piece, at);
    if (!has_range() || (ticks >= timer_.first && ticks <= timer_.last)) return false;
    const auto is_near = [&](std::size_t other) {
      const std::uint64_t theirs = ticks_at(piece, other);
      const std::uint64_t gap = std::max(ticks, theirs) - std::min(ticks, theirs);
      return gap <= std::max(timer_.last - timer_.first, timer_.ticks_per_second);
    };
    const bool has_next = at + records_.stride < piece.size();
    if (at == 0 && !has_next) return false;
    const bool has_company = (at > 0 && is_near(at - records_.stride)) || (has_next && is_near(at + records_.stride));
    return ticks == 0 || !has_company;  // a hole in a file is a run of zeros
  }

  [[gnu::noinline]] bool decode_unusual(std::string_view piece, std::size_t at, std::uint32_t id) {
    if (piece.substr(at).starts_with(line_magic.substr(0, 12))) return false;  // a line that the index has lost
    const Int128 time = nanoseconds(ticks_at(piece, at));
    if (!is_valid_time(time) || is_stray(piece, at)) {
      ++damaged_;
      return true;
    }
    std::optional<ContextId> context = owner_.paths_.resolve(id);
    if (!context) {
      if (unknown_++ == 0) unknown_context_ = owner_.paths_.unknown();
      context = unknown_context_;
    }
    writer_.sample(static_cast<Time>(time), *context);
    return true;
  }

  LineWriter& owner_;
  const Timer& timer_;
  LaneId lane_;
  Records records_;
  LaneWriter writer_;
  std::uint64_t tick_ = 0;         // in nanoseconds, if that is a whole number
  std::uint64_t usual_first_ = 0;  // the ticks that need no further check
  std::uint64_t usual_count_ = 0;
  std::uint64_t damaged_ = 0;
  std::uint64_t unknown_ = 0;
  ContextId unknown_context_ = ContextId::idle;
};

std::vector<LaneId> add_lanes(std::vector<Line>& lines, Trace& trace) {
  Rank greatest = no_rank;
  for (const Line& line : lines) greatest = std::max(greatest, line.lane.rank);
  std::vector<LaneId> lanes;
  for (Line& line : lines) {
    if (line.lane.rank < 0) {
      if (line.lane.kind != LaneKind::gpu && greatest < std::numeric_limits<Rank>::max()) ++greatest;
      line.lane.rank = std::max(greatest, 0);
      trace.diagnostics.note(unknown_rank);
    }
    line.lane.tiebreak = lanes.size();
    lanes.push_back(trace.lanes.add(line.lane));
  }
  trace.lanes.seal();
  return lanes;
}

void LineWriter::write(LaneId lane, const File& file, const Records& records) {
  std::vector<char>& buffer = buffers_.local();
  buffer.resize(piece_records * records.stride);
  Decoder decoder(*this, lane, records);
  for (std::uint64_t at = records.begin; at < records.end; at += buffer.size()) {
    const std::size_t size = file.read_at(at, std::span(buffer).first(std::min(buffer.size(), records.end - at)));
    const std::string_view piece(buffer.data(), size - size % records.stride);
    reading_.progress.advance(size);
    if (!(records.big_endian ? decoder.decode<true>(piece) : decoder.decode<false>(piece))) break;
    if (piece.size() < size) decoder.note_damage();
  }
  decoder.finish();
}

void LineWriter::write_all(std::vector<Line> lines, const File& file) {
  const std::vector<LaneId> lanes = add_lanes(lines, reading_.trace);
  separate(lines, lanes, reading_.trace);
  const ReadersShare share = ReadersShare::of_lanes(reading_, lanes, [&](std::size_t index) {
    const Records& records = lines[index].records;
    return std::max(records.begin, records.end) - records.begin;
  });
  const OwnShare noting(reading_);
  reading_.progress.start(share.part_of(file.size()));
  share.for_each_own([&](std::size_t index) { write(lanes[index], file, lines[index].records); });
}

}  // namespace ranksight::hpctoolkit
