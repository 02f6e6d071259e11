// The file that a process records into, as its writers and its reader share it. docs/recording.md describes it.
#pragma once

#include <array>
#include <cstdint>

namespace ranksight::layout {

constexpr std::array<char, 7> magic = {'R', 'S', 'R', 'E', 'C', '\r', '\n'};
constexpr std::uint8_t version = 1;

// A file is a run of blocks, each of which continues one stream. A zero ends a block's records.
struct BlockHeader {
  std::array<char, 7> mark = magic;
  std::uint8_t format_version = version;
  std::uint32_t stream = 0;
  std::uint32_t size = 0;  // with the header
};

constexpr std::uint32_t definitions_stream = 0;
constexpr std::uint32_t main_thread_stream = 1;
constexpr std::uint32_t closing_stream = 0xFFFFFFFF;  // a header alone, at the end of a file that will not change

// A tag, a length and that many bytes of varints and texts.
enum class Definition : std::uint8_t {
  process = 1,   // host, start in nanoseconds since 1970, the same on the monotonic clock
  place,         // run, rank, ranks (0 if unknown). The last one holds
  clock,         // ticks, monotonic nanoseconds
  offset,        // monotonic nanoseconds, and what to add then for rank 0's time since 1970
  module,        // path, build id. Numbered from 1
  call,          // name, module or 0, return address within it. Numbered from 0
  communicator,  // parent + 1 or 0, members, remote members. Numbered from 1; 0 is the world
  totals,        // stream, first and last tick, then for each path: parent + 1, call, calls, wall, CPU, heap + 1 or 0
  repair,        // text, count. The last of one text holds
  mpi_begun,
  mpi_ended,
  stopped,  // why
};

// A tag and varints. Ticks count from the stream's last record that has them. Peers are ranks of the communicator, + 1.
enum class Event : std::uint8_t {
  enter = 1,   // ticks, call
  leave,       // ticks
  send,        // communicator, peer, tag, bytes
  sent,        // the same of a non-blocking send that has ended, and how many ticks before this call it began
  post,        // communicator, peer or 0 for any
  receive,     // as `sent`
  collective,  // communicator, root or 0, bytes
  put,         // communicator, peer, bytes
  get,         // the same
  note,        // ticks, text
};

}  // namespace ranksight::layout
