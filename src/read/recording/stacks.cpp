#include "read/recording/stacks.hpp"

#include <set>

#include "base/text.hpp"
#include "read/recording/source_lines.hpp"

namespace ranksight::recording {
namespace {

class StackBuilder {
 public:
  StackBuilder(std::span<Process> processes, RunStacks& stacks, Trace& trace)
      : sources_(processes, trace), stacks_(stacks), trace_(trace) {
    for (Process& process : processes) {
      for (Call& call : process.calls) {
        call.function = trace.functions.intern(call.name);
        (call.is_timer() ? timers_ : recorded_).insert(call.name);
        follows_mpi_ = follows_mpi_ || call.is_mpi;
        if (call.is_mpi) note_drivers(process, call.frame);
      }
    }
  }

  void add(Process& process, std::vector<std::uint64_t> samples) {
    std::vector<Partial> partials(process.frames.size());
    partials[layout::unknown_caller].stack.is_whole = false;
    for (std::size_t at = process.frames.size(); at-- > layout::first_frame;)
      samples[process.frames[at].caller] += samples[at];
    for (std::size_t at = layout::first_frame; at < process.frames.size(); ++at) {
      Frame& frame = process.frames[at];
      Partial& partial = partials[at] = partials[frame.caller];
      const Spot& spot = process.spots[frame.spot];
      const Sources::Known& known = sources_.at(process, spot);
      // The outermost is where the kernel starts a program or a thread.
      if (frame.caller == layout::no_caller && !spot.is_script() && !known.frames.back().is_inlined) {
        frame.stack = partial.stack;
        continue;
      }
      for (const SourceFrame& source : known.frames) extend(partial, source, spot.is_script(), known.site, samples[at]);
      frame.stack = partial.stack;
      if (partial.is_in_runtime) frame.stack.node = stacks_.tree.child(frame.stack.node, stacks_.team_wait);
      if (partial.formats) frame.stack.node = stacks_.tree.child(frame.stack.node, formatting());
    }
    for (Call& call : process.calls) place(call, process, partials[call.frame]);
  }

  // A function's line is the one on which it is seen most.
  void finish() {
    std::map<FunctionId, std::uint64_t> most;
    stacks_.source_files = sources_.files;
    for (const auto& [place, samples] : lines_) {
      stacks_.lines.push_back(
          {place.first, place.second, static_cast<Time>(std::min<std::uint64_t>(samples, time_limit))});
      Function& function = trace_.functions.edit(place.first);
      const bool wins_tie =
          samples == most[place.first] && trace_.sites[place.second] < trace_.sites[function.defined_at];
      if (!function.is_sampled() || (samples <= most[place.first] && !wins_tie)) continue;
      most[place.first] = samples;
      function.defined_at = place.second;
    }
  }

 private:
  // A stack from its outermost frame to some frame.
  struct Partial {
    Stack stack{};
    SiteId own_site = SiteId::none;  // the innermost in the program's own code
    bool ends_in_own_code = false;
    bool is_in_runtime = false;  // of OpenMP, and not back in the program
    bool formats = false;
    bool is_in_driver = true;
    bool is_closed = false;  // what lies further in is left out
  };

  // A function that leads to MPI calls runs the show, so what is inlined into it is worth naming.
  void note_drivers(const Process& process, std::size_t frame) {
    for (; frame >= layout::first_frame; frame = process.frames[frame].caller) {
      for (const SourceFrame& source : sources_.at(process, process.spots[process.frames[frame].spot]).frames)
        drivers_.insert(source.name);
    }
  }

  void extend(Partial& partial, const SourceFrame& source, bool is_script, SiteId site, std::uint64_t samples) {
    using enum Provenance;
    const bool is_recorded = recorded_.contains(source.name);
    if (!partial.is_closed && !is_script && source.provenance != program) partial.formats = is_formatting(source.name);
    partial.is_closed = partial.is_closed || partial.formats || (is_recorded && !is_script) ||
                        source.name.starts_with("ranksight::probe::");
    partial.ends_in_own_code = source.provenance == program && !is_script;
    if (partial.is_closed) return;
    if (source.provenance == program) partial.own_site = source.line == SiteId::none ? site : source.line;
    partial.is_closed = source.provenance == openmp && source.name.starts_with("omp_get_");
    if (source.provenance == openmp && !partial.is_closed) {
      partial.is_in_runtime = partial.stack.is_in_team = true;
      return;
    }
    const bool is_outermost = partial.stack.node == ContextId::idle && partial.stack.is_whole;
    if (source.provenance == system && (partial.is_in_runtime || is_outermost)) return;
    partial.is_in_runtime = false;
    const bool is_major =
        source.provenance == program && source.has_name && (!source.is_inlined || partial.is_in_driver);
    const FunctionId function = sampled_function(is_recorded ? source.name + " (Python)" : source.name, is_major);
    partial.is_in_driver = drivers_.contains(source.name) || source.name == "main" || source.name == "MAIN__" ||
                           source.name.ends_with(region_ending.substr(1));
    if (stacks_.tree[partial.stack.node].function != function)
      partial.stack.node = stacks_.tree.child(partial.stack.node, function);
    if (source.line != SiteId::none && samples > 0) lines_[{function, source.line}] += samples;
  }

  // Whatever its name, it computes, unless it is known to wait for threads or for an MPI that has no recorder.
  FunctionId sampled_function(const std::string& name, bool is_major) {
    const FunctionId id = trace_.functions.intern(name);
    if (timers_.contains(name)) return id;
    Function& function = trace_.functions.edit(id);
    Role& role = function.role;
    const bool waits_for_threads = role.category == Category::synchronisation && role.collective == Collective::none;
    const bool waits_for_ranks =
        !follows_mpi_ && is_cooperation(role.category) && role.messages.may_block && contains(name, "MPI_");
    if (!waits_for_threads && !waits_for_ranks) role.category = Category::compute;
    role.collective = Collective::none;
    function.sampled = std::max(function.sampled, is_major ? Sampled::major : Sampled::minor);
    return id;
  }

  FunctionId formatting() {
    const FunctionId id = trace_.functions.intern(formatting_name);
    trace_.functions.edit(id).sampled = Sampled::minor;
    return id;
  }

  // A call that a library makes is shown where the program calls that.
  void place(Call& call, const Process& process, const Partial& caller) {
    call.stack = caller.stack.node;
    if (!caller.ends_in_own_code && caller.own_site != SiteId::none) call.site = caller.own_site;
    const Site site = trace_.sites[call.site];
    if (call.file > 0) call.site = trace_.sites.intern(site.file, site.line, process.files[call.file - 1]);
  }

  Sources sources_;
  RunStacks& stacks_;
  Trace& trace_;
  std::set<std::string> timers_;
  std::set<std::string> recorded_;
  std::set<std::string> drivers_;
  bool follows_mpi_ = false;
  std::map<std::pair<FunctionId, SiteId>, std::uint64_t> lines_;
};

}  // namespace

RunStacks::RunStacks(std::span<Process> processes, std::span<const std::vector<std::uint64_t>> samples, Trace& trace) {
  if (std::ranges::any_of(processes, [](const Process& one) { return !one.spots.empty(); })) {
    starved = trace.functions.intern(starved_name);
    team_wait = trace.functions.intern(team_wait_name);
    for (const FunctionId id : {starved, team_wait}) trace.functions.edit(id).sampled = Sampled::minor;
  }
  StackBuilder builder(processes, *this, trace);
  for (std::size_t at = 0; at < processes.size(); ++at) builder.add(processes[at], samples[at]);
  builder.finish();
}

ContextId Grafter::child(ContextId parent, FunctionId function) {
  if (function == FunctionId::idle) return parent;
  ContextId& known = children_[pack(raw(parent), raw(function))];
  return known == ContextId::idle ? known = trace_.contexts.child(parent, function) : known;
}

ContextId Grafter::context_of(ContextId timers, ContextId stack) {
  if (stack == ContextId::idle) return timers;
  if (const auto known = contexts_.find(pack(raw(timers), raw(stack))); known != contexts_.end()) return known->second;
  const std::vector<FunctionId> open = trace_.contexts.stack(timers);
  ContextId context = timers;
  for (const FunctionId function : stacks_.tree.stack(stack))
    context = std::ranges::count(open, function) > 0 ? timers : child(context, function);
  return contexts_[pack(raw(timers), raw(stack))] = context;
}

ContextId Grafter::waiting_in(ContextId context) {
  if (trace_.contexts[context].function == stacks_.team_wait) return context;
  for (ContextId at = context; at != ContextId::idle; at = trace_.contexts[at].parent) {
    if (trace_.innermost(at).name.ends_with(region_ending.substr(1)))
      return child(trace_.contexts[at].parent, stacks_.team_wait);
  }
  return child(context, stacks_.team_wait);
}

ContextId Grafter::shared_by(ContextId one, ContextId other) const {
  while (one != other) {
    ContextId& deeper = one > other ? one : other;
    deeper = stacks_.tree[deeper].parent;
  }
  return one;
}

}  // namespace ranksight::recording
