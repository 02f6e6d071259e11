#include "read/recording/summed.hpp"

#include "read/recording/call_rows.hpp"
#include "read/recording/samples.hpp"

namespace ranksight::recording {
namespace {

class Summer {
 public:
  Summer(const RecordedThread& thread, const StreamSums& sums, const RunStacks& stacks, Trace& trace,
         Recorded& recorded)
      : thread_(thread), sums_(sums), grafter_(stacks, trace), trace_(trace), recorded_(recorded) {}

  void add() {
    add_paths();
    for (const StreamSums::Transfers& transfers : sums_.transfers) add_transfers(transfers);
    for (std::size_t at = 1; at < paths_.size(); ++at) {
      if (!gives_[at]) paths_[at].bytes = received_[at];
      recorded_.path_sums.push_back(paths_[at]);
    }
    const std::vector<Sample> samples = samples_of(process_, thread_.stream);
    for (const Hole& hole : sums_.holes) add_hole(hole, samples);
    for (const auto& [context, time] : sampled_)
      recorded_.path_sums.push_back({.lane = thread_.lane, .context = context, .time = time});
  }

 private:
  void add_paths() {
    for (const StreamSums::Path& path : std::span(sums_.paths).subspan(1)) {
      if (path.call >= process_.calls.size()) break;  // its definition is lost
      const Call& call = process_.calls[path.call];
      has_timers_ = has_timers_ || call.is_timer();
      const ContextId caller =
          path.parent == 0 ? grafter_.context_of(ContextId::idle, call.stack) : paths_[path.parent].context;
      paths_.push_back({thread_.lane, trace_.contexts.child(caller, call.function), call.site, path.calls,
                        process_.clock.length_of(path.inside)});
    }
    gives_.resize(paths_.size());
    received_.resize(paths_.size());
  }

  void add_transfers(const StreamSums::Transfers& transfers) {
    using enum layout::Event;
    const auto& [at, kind, number, peer, bytes] = transfers;
    if (at == 0 || at >= paths_.size() || number >= thread_.member->communicators.size() || kind == signal ||
        kind == signalled)
      return;
    SummedPath& path = paths_[at];
    const auto total = static_cast<std::uint64_t>(bytes.total);
    path.messages += kind == volume ? 0 : bytes.count;
    path.carried += total;
    if (kind == receive) received_[at] += total;
    if (kind == receive || kind == sent) return;
    gives_[at] = true;
    path.bytes += total;
    if (kind == file) return;
    const Communicator& communicator = thread_.member->communicators[number];
    TransferSum sum{{.lane = thread_.lane,
                     .context = path.context,
                     .site = path.site,
                     .peer = communicator.world_rank(peer),
                     .operation = operation_of(kind)},
                    bytes};
    if (kind == volume) sum.amounts.count = 0;
    if (kind == collective || kind == collective_start || kind == volume) sum.row.operation = Operation::collective;
    if (kind == collective && process_.calls[sums_.paths[at].call].pattern.kind == Collective::barrier &&
        bytes.count > 0) {
      const auto mean = static_cast<std::uint64_t>(path.time) / bytes.count;
      sum = {sum.row, {path.time, bytes.count, mean, mean}};
      sum.row.operation = Operation::barrier;
    }
    recorded_.transfer_sums.push_back(sum);
  }

  // The time between calls is exact, and the samples share it out as far as they vouch for it.
  void add_hole(const Hole& hole, std::span<const Sample> all) {
    constexpr double most_stretch = 1.25;
    const Window time{process_.clock.time_of(hole.begin), process_.clock.time_of(hole.end)};
    recorded_.holes.push_back({process_.rank, time.begin, std::max(time.begin, time.end)});
    if (has_timers_ || time.end <= time.begin) return;
    const std::span samples(std::ranges::lower_bound(all, time.begin, {}, &Sample::time),
                            std::ranges::lower_bound(all, time.end, {}, &Sample::time));
    Int128 vouched = 0;
    for (const Sample& sample : samples) vouched += sample.weight();
    const double ratio = share(process_.clock.length_of(hole.outside), vouched);
    const auto add = [&, scale = ratio > most_stretch ? 1 : ratio](ContextId context, Time amount) {
      if (context != ContextId::idle && amount > 0) {
        sampled_[context] =
            std::min(time_limit, sampled_[context] + static_cast<Time>(scale * static_cast<double>(amount)));
      }
    };
    for (const Sample& sample : samples) {
      const ContextId context = grafter_.context_of(ContextId::idle, process_.frames[sample.frame].stack.node);
      add(context, sample.on_core);
      if (sample.without_core > 0) add(grafter_.starved_in(context), sample.without_core);
    }
  }

  const RecordedThread& thread_;
  const Process& process_ = thread_.member->process;
  const StreamSums& sums_;
  Grafter grafter_;
  Trace& trace_;
  Recorded& recorded_;
  std::vector<SummedPath> paths_{SummedPath{}};
  std::vector<bool> gives_;  // by path: it sends, puts, gets, reads or writes
  std::vector<std::uint64_t> received_;
  bool has_timers_ = false;
  std::map<ContextId, Time> sampled_;
};

}  // namespace

void add_sums(const RecordedThread& thread, const RunStacks& stacks, Trace& trace, Recorded& recorded) {
  const auto& all = thread.member->process.file.sums();
  if (const auto own = all.find(thread.stream); own != all.end())
    Summer(thread, own->second, stacks, trace, recorded).add();
}

}  // namespace ranksight::recording
