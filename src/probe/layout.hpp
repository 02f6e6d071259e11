// The file that a process records into, as its writers and its reader share it. docs/recording.md describes it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ranksight::layout {

constexpr std::array<char, 7> magic = {'R', 'S', 'R', 'E', 'C', '\r', '\n'};
constexpr std::uint8_t version = 3;

// A file is a run of blocks, each of which continues one stream. A zero ends a block's records.
struct BlockHeader {
  std::array<char, 7> mark = magic;
  std::uint8_t format_version = version;
  std::uint32_t stream = 0;
  std::uint32_t size = 0;  // with the header
};

// Follows the header from version 2 on. It is zero while the block is being written.
struct alignas(8) Seal {
  std::uint32_t used = 0;  // with the header and the seal
  std::uint32_t checksum = 0;

  bool operator==(const Seal&) const = default;
};

// Follows the seal from version 3 on, in which a block's room may be used again.
struct alignas(8) Turn {
  std::uint64_t nth = 0;  // of its stream, from 0
};

constexpr std::size_t records_offset_in(std::uint8_t format_version) {
  return sizeof(BlockHeader) + (format_version > 1 ? sizeof(Seal) : 0) + (format_version > 2 ? sizeof(Turn) : 0);
}
constexpr std::size_t records_offset = records_offset_in(version);

// For the `nth` block of its stream, from 0. Fletcher's two sums over 32-bit words, mixed into one word.
inline Seal seal_of(const BlockHeader& header, std::uint64_t nth, std::string_view records) {
  const auto used = static_cast<std::uint32_t>(records_offset_in(header.format_version) + records.size());
  std::uint64_t sum = 0;
  std::uint64_t sum_of_sums = 0;
  const auto add = [&](std::uint64_t word) { sum_of_sums += sum += word; };
  for (const std::uint32_t field : {header.stream, header.size, used, static_cast<std::uint32_t>(nth)}) add(field);
  for (std::uint32_t word = 0; records.size() >= sizeof word; records.remove_prefix(sizeof word)) {
    std::memcpy(&word, records.data(), sizeof word);
    add(word);
  }
  for (const char byte : records) add(static_cast<unsigned char>(byte));
  const auto mixed = [](std::uint64_t number) { return (number ^ number >> 32U) * 0x9E3779B97F4A7C15; };
  return {used, static_cast<std::uint32_t>(mixed(mixed(sum_of_sums) + sum) >> 32U)};
}

constexpr std::uint32_t definitions_stream = 0;
constexpr std::uint32_t main_thread_stream = 1;
constexpr std::uint32_t of_samples = 1U << 30U;  // added to a thread's stream
constexpr std::uint32_t of_sums = 1U << 31U;     // added to a stream whose blocks are not all kept
constexpr std::uint32_t unused_stream = 0xFFFFFFFE;
constexpr std::uint32_t closing_stream = 0xFFFFFFFF;  // a header alone, at the end of a file that will not change

// The sums of a stream are written anew and whole each time. Their blocks are numbered from a multiple of this.
constexpr std::uint64_t blocks_of_an_edition = 1U << 16U;

// Where a stream has very many tags, its sums count their remainders by this.
constexpr std::uint64_t tag_classes = 64;

// What a frame may have for its caller.
constexpr std::uint32_t no_caller = 0;
constexpr std::uint32_t unknown_caller = 1;
constexpr std::uint32_t first_frame = 2;

constexpr std::int64_t sampling_period = 3'900'000;  // nanoseconds of a thread's own computing

// A tag, a length and that many bytes of varints and texts.
enum class Definition : std::uint8_t {
  process = 1,   // host, start in nanoseconds since 1970, the same on the monotonic clock
  place,         // run, rank, ranks (0 if unknown). The last one holds
  clock,         // ticks, monotonic nanoseconds
  offset,        // in version 1: monotonic nanoseconds, and what to add then for rank 0's time since 1970
  module,        // path, build id. Numbered from 1
  call,          // name, module or 0, return address within it, frame or 0, file or 0. Numbered from 0
  communicator,  // parent + 1 or 0, members, remote members. Numbered from 1; 0 is the world
  totals,        // stream, first and last tick, then for each path: parent + 1, call, calls, wall, CPU, heap + 1 or 0
  repair,        // text, count. The last of one text holds
  mpi_begun,
  mpi_ended,
  stopped,     // why
  spawned,     // by another job, so its ranks are those of a world of its own
  paused,      // ticks
  skipped,     // during the latest pause, and added up. For each series: its Event, communicator, peer, tag, count
  resumed,     // ticks
  started,     // ticks at which MPI was first ready
  size,        // bytes that the file has at least
  neighbours,  // communicator, and its sources and destinations, each a text of peers
  persistent,  // a communicator that stands for one persistent collective, and the routine that made it
  code,        // module or 0, address within it. With `script`, numbered from 0
  script,      // a Python function, its file and a line
  frame,       // caller, code or script. Numbered from `first_frame`
  file,        // path. Numbered from 1
  cores,       // stream, and a bit for each core that its thread may use. The last holds
  origin,      // the id of the `ranksight record` that it runs under, and whether it has used neither MPI nor timers
  remark,      // what could not be recorded
  inode,       // of this file, which a copy of it does not have
  unseen,  // a receive with a wildcard whose end has no status: the fields of its `ask`, and the ticks of its posting
  unsent,  // a send that was cancelled: communicator, peer, tag, and the ticks of its posting
};

// A tag and varints. Ticks count from the stream's last record that has them. Peers are ranks of the communicator, + 1.
enum class Event : std::uint8_t {
  enter = 1,         // ticks, call
  leave,             // ticks
  send,              // communicator, peer, tag, bytes
  sent,              // the same of a non-blocking send that has ended, and how many ticks before this call it began
  post,              // communicator, peer or 0 for any. `ask` has taken its place
  receive,           // as `sent`
  collective,        // communicator, root or 0, bytes
  put,               // communicator, peer, bytes
  get,               // the same
  note,              // ticks, text
  failed,            // the innermost call, so what it was to send, put, get or join did not happen
  ask,               // of a receive or a probe: communicator, peer or 0 for any, tag + 1 or 0 for any
  withdrawn,         // as `sent`, of a send or a receive that was cancelled
  volume,            // bytes of the call's collective, where they are known only after it
  collective_start,  // communicator, root or 0, the start's tag, bytes
  collective_end,    // the same, and how many ticks before this call it began
  signal,            // window, peer, EpochTag
  signalled,         // the same
  file,              // bytes read or written
  found_nothing,     // the innermost call, which is a poll. It begins a run of polls

  // The ticks of these two count from the end of the run's first poll, and later records do not count from them.
  polls,      // that found nothing: the fields of PollSum
  last_poll,  // as `enter`, for the poll that ends the run

  sample,  // ticks, frame, microseconds on a core and waiting for one since the sample before, core
};

constexpr Event last_event = Event::sample;

// No two starts of collectives in a process have one tag. That of a neighbourhood collective is odd.
constexpr bool is_among_neighbours(std::uint64_t start_tag) { return start_tag % 2 == 1; }

// What one side of a one-sided epoch tells the other.
enum class EpochTag : std::uint8_t { may_start, may_complete, completed };

// Some polls of a run, and the gaps between them.
struct PollSum {
  static constexpr std::uint64_t longest_short_gap = 16'384;  // ticks

  std::uint64_t begin = 0;  // ticks
  std::uint64_t length = 0;
  std::uint64_t call = 0;       // of the last
  std::uint64_t is_varied = 0;  // not all have the site of the run's first poll, or probe for what it did
  std::uint64_t count = 0;
  std::uint64_t inside = 0;  // ticks
  std::uint64_t long_gaps = 0;
  std::uint64_t long_ticks = 0;
  std::uint64_t sleeps = 0;  // voluntary context switches. This and the next are 0 without long gaps
  std::uint64_t cpu = 0;     // nanoseconds
};

}  // namespace ranksight::layout
