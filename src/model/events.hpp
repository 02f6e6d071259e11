// What happens on a lane.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "model/ids.hpp"
#include "model/role.hpp"
#include "model/tally.hpp"

namespace ranksight {

enum class StepKind : std::uint8_t {
  sample,  // the stack was seen to be so
  enter,   // the innermost function begins a call
  leave,   // the function that was innermost is gone
  resume,  // the innermost function goes on with a call that left the stack at this instant, because its caller ended
};

// A lane is a step function: its stack is `context` from `time` until its next step, and empty after its last.
// Times never fall, and steps with equal times keep their order. Except for a sample, a step adds or removes one frame.
struct Step {
  Time time;
  ContextId context;
  StepKind kind;

  bool operator==(const Step&) const = default;
};

// A call that leaves the stack at `cut` because another begins inside it and outlives it. It runs on, unseen, to `end`.
struct Overlap {
  Time begin;
  Time cut;
  Time end;
  ContextId context;

  bool operator==(const Overlap&) const = default;
};

enum class Operation : std::uint8_t {
  get,
  put,
  send,
  barrier,
  copy,
  allocation,
  receive,        // recorded when it completes
  collective,     // any but a barrier
  send_complete,  // of a non-blocking send, whose peer, communicator and tag it repeats

  // A non-blocking or persistent collective. Its end has the start's time as `began`, and the same `tag`. Whichever
  // of the two knows them has the kind, the root and the communicator; the start has the bytes.
  collective_start,
  collective_complete,

  // A tie between two calls that is no message: in a neighbourhood collective, or a one-sided epoch. They are matched
  // like sends and receives, but the call that is signalled need not have waited.
  signal,
  signalled,

  file,      // a read or a write, at the end of its call
  visit,     // only tells the site of a call that has no other row
  flush,     // the tracer holds the thread up from `began`, for `bytes` nanoseconds
  untraced,  // nothing is recorded from `began`, for `bytes` nanoseconds

  // A call of the host, and each kernel or copy that it gives a GPU, share a `tag` within their rank.
  launch,
  launched,  // `bytes` are a copy's, or the number of a kernel's threads; 0 if unknown
};

// GASNet's types.
enum class TransferType : std::uint8_t { none, local, global, wait, notify_wait, single };

std::string_view name_of(Operation operation);
std::string_view name_of(TransferType type);

// A collective without one is matched by its function's name.
constexpr std::uint32_t no_communicator = std::numeric_limits<std::uint32_t>::max();

// The input itself pairs this send and receive: they share a tag that no other pair has.
constexpr std::uint32_t paired_by_input = no_communicator - 1;

// The `tag` of a barrier or collective on a GPU. Each part is 0 if the input does not tell it.
struct CollectiveTag {
  std::uint32_t members = 0;   // of its group
  std::uint32_t sequence = 0;  // 1 more than the number that all its members give it

  static CollectiveTag of(std::uint64_t tag) {
    return {static_cast<std::uint32_t>(tag >> 32U), static_cast<std::uint32_t>(tag)};
  }
  std::uint64_t packed() const { return std::uint64_t{members} << 32U | sequence; }
};

struct Transfer {
  Time time = 0;   // when it was recorded: the start of a send, get, put or launch, and the end of anything else
  Time began = 0;  // when a receive or send was posted, or a collective entered; else `time`
  std::uint64_t bytes = 0;
  std::uint64_t tag = 0;
  std::uint64_t step = 0;  // how many steps of the lane come before it
  LaneId lane{};
  ContextId context = ContextId::idle;
  SiteId site = SiteId::none;
  Rank peer = no_rank;  // the other end, or a collective's root
  std::uint32_t communicator = no_communicator;
  Operation operation = Operation::send;
  TransferType type = TransferType::none;
  Collective collective = Collective::none;
  bool internal = false;  // the runtime's own doing

  bool operator==(const Transfer&) const = default;

  // Whether it marks the end of something.
  bool completes() const {
    return operation != Operation::send && operation != Operation::get && operation != Operation::put &&
           operation != Operation::copy && operation != Operation::collective_start && operation != Operation::signal &&
           operation < Operation::launch;
  }

  // What `sites` sums: nanoseconds for a barrier, else bytes.
  std::uint64_t amount() const {
    return operation == Operation::barrier ? static_cast<std::uint64_t>(time - began) : bytes;
  }
};

// Like transfers of a recording, which it has kept as a sum alone. The row has no times and no bytes.
struct TransferSum {
  Transfer row{};
  Tally amounts{};
};

enum class AnnotationKind : std::uint8_t {
  details,  // of the call that has these times
  instant,
  counter,
  async_span,
  flow_start,
  flow_step,
  flow_end,
};

std::string_view name_of(AnnotationKind kind);

// What no analysis uses, but a person may want to see. Its texts live as long as the batch that it is in.
struct Annotation {
  Time begin = 0;
  Time end = 0;
  AnnotationKind kind = AnnotationKind::details;
  std::uint64_t id = 0;  // joins the parts of one flow, and no others in the job
  std::string_view name{};
  std::string_view values{};  // a JSON object, or empty
};

// The sum of many steps in one context.
struct PathTotal {
  ContextId context = ContextId::idle;
  Time time = 0;
  std::uint64_t calls = 0;
  std::uint64_t samples = 0;
};

}  // namespace ranksight
