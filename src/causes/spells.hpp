// A thread's judged time, cut into spells of one use each.
#pragma once

#include "causes/wait_states.hpp"

namespace ranksight {

// On its lane's own clock.
struct Spell {
  const Step& step;
  Use use;
  Time begin;
  Time end;
  const SyncCall* next;  // the lane's call that it lies in or comes before, if there is one
};

// Lays over a lane's stack what the graph knows: which calls are followed, where polls make one wait, when the tracer
// flushes, and when a main thread waits for the calls of the rank's other threads.
class SpellWalk {
 public:
  SpellWalk(const Scope& scope, const WaitStates& waits, LaneId lane);

  // In order. Each step comes at least once.
  template <class Visit>
  void run(Visit visit) {
    scope_.for_each_stretch(lane_, scope_.active(node_.rank), [&](const Step& step, Time begin, Time end) {
      const Use own = step.context == ContextId::idle && !is_main_ ? Use::idle : scope_.uses[raw(step.context)].use;
      const Time stretch_end = end;
      do {
        end = stretch_end;
        const Use use = use_from(begin, end, own);
        visit(Spell{step, use, begin, end, call_ < node_.calls.size() ? &node_.calls[call_] : nullptr});
        begin = end;
      } while (begin < stretch_end);
    });
  }

 private:
  // Brings `end` forward to where the use changes.
  Use use_from(Time begin, Time& end, Use own) {
    while (call_ < node_.calls.size() && node_.calls[call_].end <= begin) ++call_;
    if (!is_plain_) [[unlikely]] {
      if (const std::optional<Use> use = interruption_from(begin, end, own)) return *use;
    }
    if (call_ == node_.calls.size()) return own;
    const SyncCall& call = node_.calls[call_];
    end = std::min(end, call.begin > begin ? call.begin : call.end);
    if (call.begin > begin) return own;
    if (!call.is_tied) return own == Use::work ? use_between_polls(call) : own;
    return own == Use::io ? use_of_collective_io(begin, end) : Use::tied;
  }

  std::optional<Use> interruption_from(Time begin, Time& end, Use own);
  Use use_of_collective_io(Time begin, Time& end) const;
  Use use_between_polls(const SyncCall& call) const {
    if (!scope_.trace.functions[call.function].role.messages.polls) return Use::work;
    return scope_.graph.matched > 0 ? Use::quick : Use::blind;
  }

  const Scope& scope_;
  const WaitStates& waits_;
  LaneId lane_;
  std::uint32_t number_;
  const Node& node_;
  bool is_main_;
  std::vector<Window> holding_;  // the other threads' calls that can hold up this one, by their ends
  bool is_plain_;                // it has neither those nor flushes
  std::uint32_t call_ = 0;
  std::size_t flush_ = 0;
  std::size_t held_ = 0;
};

}  // namespace ranksight
