// Every nanosecond of every worker, by its cause.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "causes/figures.hpp"

namespace ranksight {

enum class Cause : std::uint8_t {
  useful,
  imbalance,      // it waits for a worker that has more to do, or is slower
  serialisation,  // it waits although the work is even
  transfer,
  io,
  threads,  // it is idle within its rank
  starved,
  input,
  launch,
  start_up,
  tracing,
  unexplained,
};
constexpr std::size_t cause_count = 12;

constexpr auto all_causes = [] {
  std::array<Cause, cause_count> causes{};
  for (std::size_t at = 0; at < cause_count; ++at) causes.at(at) = static_cast<Cause>(at);
  return causes;
}();

std::string_view name_of(Cause cause);

// Neither useful nor lost: it is outside the judged span.
constexpr bool is_set_aside(Cause cause) { return cause == Cause::start_up || cause == Cause::tracing; }
constexpr bool is_loss(Cause cause) { return cause != Cause::useful && !is_set_aside(cause); }

struct Ledger {
  std::size_t workers = 0;  // none if the input cannot tell work from waiting
  std::array<Int128, cause_count> parts{};
  Time most_useful = 0;  // of one worker
  Int128 flushing = 0;   // of `tracing`: the tracer's flushes, and the waiting for them
  Time summed = 0;       // for so long, `tracing` is what a long recording has kept as sums
  bool is_of_gpus = false;

  Int128& operator[](Cause cause) { return parts.at(raw(cause)); }
  Int128 operator[](Cause cause) const { return parts.at(raw(cause)); }
  Int128 total() const;
  Int128 judged() const { return total() - (*this)[Cause::start_up] - (*this)[Cause::tracing]; }
  double share_of(Cause cause) const { return share((*this)[cause], judged()); }

  // How much shorter the run is if all workers together lose this much less.
  Time span_of(Int128 time) const { return workers == 0 ? 0 : static_cast<Time>(time / workers); }

  // Empty if no time is judged.
  std::optional<Efficiency> efficiency() const;
};

}  // namespace ranksight
