// What a thread does with its time, before it is known why.
#pragma once

#include <array>
#include <vector>

#include "graph/graph.hpp"
#include "model/trace.hpp"

namespace ranksight {

enum class Use : std::uint8_t {
  work,
  io,
  threading,  // it waits for other threads of its rank, or for its GPU
  idle,
  tied,   // in a call whose waiting is followed
  quick,  // in one that waits for nobody
  blind,  // in one that may wait, but for whom is not known
  flush,
  starved,  // it is ready to work, and has no core
};
constexpr std::size_t use_count = 9;

struct UseTimes {
  std::array<Time, use_count> times{};

  Time& operator[](Use use) { return times.at(raw(use)); }
  Time operator[](Use use) const { return times.at(raw(use)); }
  Time cooperating() const { return (*this)[Use::tied] + (*this)[Use::quick] + (*this)[Use::blind]; }
};

// What the stack alone tells. No context is `tied`.
struct ContextUse {
  Use use = Use::work;
  Stage stage = Stage::none;           // its own, or a caller's
  FunctionId call = FunctionId::idle;  // the frame that decides its use

  // Ranks are compared by their exact times, so sampled frames only tell afterwards where a difference lies.
  FunctionId timed = FunctionId::idle;    // the innermost that is not sampled
  FunctionId sampled = FunctionId::idle;  // the one that answers for the innermost, if that is sampled
};

// By context. The first is that of a main thread's gaps.
std::vector<ContextUse> uses_of_contexts(const Trace& trace, const Graph& graph);

}  // namespace ranksight
