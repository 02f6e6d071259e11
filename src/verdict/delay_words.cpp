#include "verdict/delay_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/units.hpp"

namespace ranksight {
namespace {

constexpr std::size_t longest_rank_list = 40;

std::string time_text(double nanoseconds) { return duration_text(static_cast<Int128>(nanoseconds)); }

class Wording {
 public:
  Wording(const Delay& delay, const WorkTable& table, const Scope& scope)
      : delay_(delay),
        table_(table),
        scope_(scope),
        main_(delay.excesses.front()),
        function_(table.functions()[main_.column]),
        rank_(scope.rank_at(main_.rank)) {
    for (std::size_t bin = 0; bin < table.bins(); ++bin) {
      const auto strikes = [&](const Excess& one) {
        return one.by_bin[bin] != 0 && (delay.kind == DelayKind::wandering || &one == &main_);
      };
      if (std::ranges::any_of(delay.excesses, strikes)) struck_.push_back(bin);
    }
  }

  Finding finding(const std::optional<CriticalPath>& path) const {
    constexpr auto kinds =
        std::to_array<std::string_view>({"slow_rank", "imbalance", "wandering_delay", "serial_phase", "start_up"});
    Finding finding{.kind = std::string(kinds.at(static_cast<std::size_t>(delay_.kind))),
                    .saving = delay_.cost.saving,
                    .pattern = pattern(),
                    .weak = delay_.cost.weak};
    std::set<std::string> hosts;
    for (const std::uint32_t rank : delay_.ranks()) {
      finding.ranks.push_back(scope_.rank_at(rank));
      if (!host_of(rank).empty()) hosts.insert(host_of(rank));
    }
    finding.hosts.assign(hosts.begin(), hosts.end());
    if (function_ != FunctionId::idle) finding.function = scope_.name_of(function_);
    // A rank's role and the start-up are part of the design, and are listed after what is not.
    if (delay_.kind != DelayKind::serial_phase && delay_.kind != DelayKind::start_up)
      finding.lost = delay_.cost.waiting;
    finding.sentences = {headline(), waiting(), prediction(), when(finding.pattern)};
    std::erase(finding.sentences, "");
    finding.evidence = evidence(path, finding.hosts);
    show(finding);
    return finding;
  }

 private:
  const std::string& host_of(std::uint32_t rank) const {
    return scope_.trace.lanes[scope_.lanes_of(rank).front()].host;
  }

  std::string work_in(FunctionId function) const {
    return function == FunctionId::idle ? "work outside recorded calls" : scope_.quoted_name_of(function);
  }

  std::string work() const { return work_in(function_); }

  std::string ranks_text(const std::vector<std::uint32_t>& positions) const {
    std::vector<Rank> ranks;
    ranks.reserve(positions.size());
    for (const std::uint32_t position : positions) ranks.push_back(scope_.rank_at(position));
    const std::string list = rank_list_text(ranks);
    if (ranks.size() == 2) return fmt::format("ranks {} and {}", ranks[0], ranks[1]);
    return list.size() > longest_rank_list ? counted(ranks.size(), "rank")
                                           : fmt::format("{} {}", ranks.size() == 1 ? "rank" : "ranks", list);
  }

  std::string ratio() const {
    const double times = 1 + main_.amount / main_.usual;
    return fmt::format("{:.{}f}x", times, times < 1.25 ? 2 : 1);
  }

  std::string headline() const {
    switch (delay_.kind) {
      case DelayKind::slow_rank:
        if (main_.usual == 0) {
          return fmt::format("Rank {} holds the job back: it spends {} in {}, which the other ranks do not.", rank_,
                             time_text(main_.amount), work());
        }
        return fmt::format("Rank {} holds the job back: its {} takes {} that of the other ranks.", rank_, work(),
                           ratio());
      case DelayKind::imbalance:
        return fmt::format("The work is uneven: {} have more of it than the rest, above all in {}.",
                           ranks_text(delay_.ranks()), work());
      case DelayKind::wandering:
        return fmt::format("A delay wanders: now one rank and now another takes longer, above all in {}.", work());
      case DelayKind::serial_phase:
        return fmt::format("A serial phase: rank {} spends {} {}in {}, a job of its own.", rank_,
                           time_text(main_.amount), main_.usual > 0 ? "more than the others " : "", work());
      default:
        return fmt::format("Start-up is uneven: {} on {} takes longer before the steps get going.", work(),
                           ranks_text(delay_.ranks()));
    }
  }

  std::string waiting() const {
    const Cost& cost = delay_.cost;
    if (cost.weak) {
      return "This is the weaker evidence: it comes from uneven working time, as the waits cannot be followed in this "
             "trace.";
    }
    if (cost.waiting < cost.saving / 4) return "The others hardly wait, but the run ends later for it.";
    std::string text = fmt::format("{} wait {} for {} ({:.0f}% of all time)",
                                   delay_.kind == DelayKind::wandering ? "The ranks" : "The others",
                                   duration_text(cost.waiting), delay_.kind == DelayKind::imbalance ? "them" : "it",
                                   100 * share(cost.waiting, Int128{scope_.length} * scope_.chosen.size()));
    if (cost.waiting_in && *cost.waiting_in != FunctionId::idle) text += ", mostly in " + work_in(*cost.waiting_in);
    if (cost.through && delay_.kind == DelayKind::slow_rank)
      text += fmt::format(", through rank {}", scope_.rank_at(*cost.through));
    return text + ".";
  }

  std::string prediction() const {
    const Time shorter = std::max<Time>(scope_.length - delay_.cost.saving, 0);
    if (duration_text(shorter) == duration_text(scope_.length))
      return "Mending this alone would hardly shorten the run.";
    const std::string condition = delay_.kind == DelayKind::slow_rank
                                      ? fmt::format("With {} as fast as the rest", ranks_text(delay_.saved_with))
                                      : "Without it";
    const std::string_view part = scope_.has_holes() ? "the recorded part" : "the run";
    return fmt::format("{}, {} would take about {} instead of {}.", condition,
                       scope_.window.is_everything() ? part : "this part", duration_text(shorter),
                       duration_text(scope_.length));
  }

  std::string pattern() const {
    if (delay_.kind == DelayKind::wandering) return "wanders";
    if (delay_.kind != DelayKind::slow_rank || table_.bins() < 3) return "";
    if (const std::optional<Steps>& loop = table_.steps(); 4 * struck_.size() >= 3 * table_.bins())
      return loop && loop->of_main_loop ? "always" : "phase";
    const bool in_a_row = 2 * struck_.size() > struck_.back() - struck_.front() &&
                          struck_.size() >= std::max<std::size_t>(4, table_.bins() / 8);
    return in_a_row && main_.occasion == Occasion::steady ? "phase" : "few_steps";
  }

  std::string when(const std::string& pattern) const {
    const std::optional<Steps>& loop = table_.steps();
    if (pattern.empty() || !loop) return "";
    const std::string all =
        count_text(loop->count) + (loop->of_main_loop ? "" : " in the phase marked by " + quoted_name(loop->name));
    const std::size_t first = table_.first_step(struck_.front()) + 1;
    std::size_t steps = 0;
    for (const std::size_t bin : struck_) steps += table_.first_step(bin + 1) - table_.first_step(bin);
    if (pattern == "always") return fmt::format("It is the same rank all through the {} steps.", all);
    if (pattern == "phase")
      return fmt::format("It does so in steps {} to {} of {}.", first, table_.first_step(struck_.back() + 1), all);
    if (pattern == "wanders") {
      return fmt::format("It strikes {}, in {} of {}.", counted(delay_.ranks().size(), "rank"), counted(steps, "step"),
                         all);
    }
    if (steps == 1) return fmt::format("It strikes once, in step {} of {}.", first, all);
    return fmt::format("It strikes in only {} of {}, first in step {}.", counted(steps, "step"), all, first);
  }

  std::string evidence_of(const Excess& excess) const {
    const std::string place =
        fmt::format("{} on rank {}", work_in(table_.functions()[excess.column]), scope_.rank_at(excess.rank));
    if (excess.usual == 0) return fmt::format("{}: {}, and none on the others", place, time_text(excess.amount));
    return fmt::format("{}{}: {}, against a median of {} on the others", place,
                       std::ranges::count(excess.by_bin, 0.0F) > 0 ? " in the steps concerned" : "",
                       time_text(excess.amount + excess.usual), time_text(excess.usual));
  }

  std::vector<std::string> evidence(const std::optional<CriticalPath>& path,
                                    const std::vector<std::string>& hosts) const {
    std::vector<std::string> lines;
    for (const Excess& one : std::span(delay_.excesses).first(std::min<std::size_t>(delay_.excesses.size(), 3))) {
      if (one.amount >= main_.amount / 10) lines.push_back(evidence_of(one));
    }
    if (path && path->length > 0 && !delay_.cost.weak && delay_.ranks().size() == 1) {
      Time own = 0;
      for (const PathShare& part : path->shares) own += part.rank == rank_ ? part.time : 0;
      lines.push_back(fmt::format("{:.0f}% of the critical path is on rank {}", 100 * share(own, path->length), rank_));
    }
    const auto is_elsewhere = [&](std::uint32_t rank) { return host_of(rank) != hosts.front(); };
    if (hosts.size() == 1 && std::ranges::any_of(scope_.chosen, is_elsewhere))
      lines.push_back("on host " + hosts.front());
    return lines;
  }

  // A few steps, from the first that it struck, where steps are too many to tell apart in one picture.
  void show(Finding& finding) const {
    constexpr std::size_t shown_steps = 5;
    finding.command = "frame";
    const std::size_t count = table_.first_step(table_.bins());
    if (count > 2 * shown_steps && !table_.extent_of_steps(main_.rank).empty()) {
      // The first step holds the start-up.
      const std::size_t bin = struck_[struck_.front() == 0 && struck_.size() > 1 ? 1 : 0];
      const Window steps = table_.window_of_steps(main_.rank, table_.first_step(bin), shown_steps);
      const auto microseconds = [&](Time time, Time more) {
        return fmt::format("{}us", std::max<Time>(scope_.place(main_.rank, time), 0) / 1000 + more);
      };
      finding.arguments = {"--from", microseconds(steps.begin, 0), "--until", microseconds(steps.end, 1)};
    }
    if (constexpr std::size_t most_rows = 32; scope_.chosen.size() > most_rows && delay_.ranks().size() == 1) {
      const std::uint32_t first = std::max<std::uint32_t>(main_.rank, 4) - 4;
      const auto last = static_cast<std::uint32_t>(std::min<std::size_t>(first + 8, scope_.is_chosen.size() - 1));
      finding.arguments.insert(finding.arguments.end(),
                               {"--ranks", fmt::format("{}-{}", scope_.rank_at(first), scope_.rank_at(last))});
    }
  }

  const Delay& delay_;
  const WorkTable& table_;
  const Scope& scope_;
  const Excess& main_;
  FunctionId function_;
  Rank rank_;
  std::vector<std::size_t> struck_;  // bins
};

}  // namespace

Finding finding_of(const Delay& delay, const WorkTable& table, const Scope& scope,
                   const std::optional<CriticalPath>& path) {
  return Wording(delay, table, scope).finding(path);
}

}  // namespace ranksight
