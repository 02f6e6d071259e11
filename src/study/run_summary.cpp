#include "study/run_summary.hpp"

#include <fmt/format.h>

#include "analysis/gaps.hpp"
#include "base/error.hpp"

namespace ranksight {
namespace {

std::string key_of(Cause cause) { return fmt::format("\n{}", name_of(cause)); }

double per_worker(Int128 time, const RunSummary& run) { return share(time, run.workers()); }

Cause cause_of_function(const FunctionTotal& function) {
  const Role& role = function.role;
  if (role.stage == Stage::start_up || role.stage == Stage::shut_down) return Cause::start_up;
  if (role.stage != Stage::none || role.category == Category::overhead) return Cause::tracing;
  if (function.name == starved_name) return Cause::starved;
  if (role.category == Category::io) return Cause::io;
  if (!is_cooperation(role.category)) return Cause::useful;
  return role.is_of_thread_team ? Cause::threads : Cause::transfer;
}

// Where the waits cannot be followed, all of a call may be waiting.
std::map<std::string, double> waiting_by_call(const RunSummary& run, const SpanParts& parts, const Verdict& verdict) {
  std::map<std::string, double> waiting;
  for (const auto& [name, part] : parts) {
    if (part.cause == Cause::transfer) waiting[name] = verdict.judged.follows_waits ? 0 : part.time;
  }
  if (!verdict.waits || !verdict.judged.follows_waits) return waiting;
  for (const WaitRow& row : verdict.waits->by_function) {
    if (const auto call = waiting.find(row.function); call != waiting.end())
      call->second = std::min(per_worker(row.split.waiting(), run), parts.at(row.function).time);
  }
  return waiting;
}

// Waiting for uneven work is moved from the calls that wait to the functions that are uneven.
SpanParts parts_by_function(const RunSummary& run, const Verdict& verdict) {
  SpanParts parts;
  double uneven = 0;
  for (const FunctionTotal& function : run.totals.functions) {
    if (function.role.is_label || function.own == 0) continue;
    SpanPart& part = parts[function.name] = {cause_of_function(function), per_worker(function.own, run)};
    if (part.cause != Cause::useful && part.cause != Cause::io) continue;
    uneven += part.waited_for = per_worker(function.most_own * run.ranks(), run) - part.time;
  }
  const std::map<std::string, double> waiting = waiting_by_call(run, parts, verdict);
  double all_waiting = 0;
  for (const auto& [name, time] : waiting) all_waiting += time;
  const double turns = per_worker(run.ledger[Cause::serialisation], run);
  const double moved = std::clamp(all_waiting - turns, 0.0, uneven);
  for (auto& [name, part] : parts) part.time += part.waited_for *= uneven > 0 ? moved / uneven : 0;
  for (const auto& [name, time] : waiting) {
    if (time == 0) continue;
    SpanPart& call = parts[name];
    const double left = time * (1 - moved / all_waiting);
    call.time -= time - left;
    if (2 * left > call.time && verdict.judged.follows_waits)
      call.cause = 2 * turns > all_waiting - moved ? Cause::serialisation : Cause::imbalance;
  }
  return parts;
}

SpanParts parts_of_gpus(const RunSummary& run, const GpuTables& tables) {
  SpanParts parts = parts_by_cause(run);
  const auto take_out = [&](const std::string& name, Cause cause, double time) {
    SpanPart& rest = parts[key_of(cause)];
    const double taken = std::min(time, rest.time);
    rest.time -= taken;
    parts[name] = {cause, taken};
  };
  for (const CollectiveUse& one : tables.collectives)
    take_out(one.name, Cause::transfer, per_worker(one.exposed_moving, run));
  return parts;
}

// Threads that are no workers have calls too, and between calls there may be none.
void fit_to_span(SpanParts& parts, double span) {
  double sum = 0;
  for (const auto& [name, part] : parts) sum += part.time;
  if (sum <= span) {
    parts.try_emplace(key_of(Cause::unexplained), SpanPart{Cause::unexplained}).first->second.time += span - sum;
    return;
  }
  for (auto& [name, part] : parts) part = {part.cause, part.time * span / sum, part.waited_for * span / sum};
}

bool is_named_work(const FunctionTotal& function) {
  return cause_of_function(function) == Cause::useful && !function.role.is_label &&
         function.name != gap_function().name;
}

bool is_any_work(const FunctionTotal& function) {
  return cause_of_function(function) == Cause::useful && !function.role.is_label;
}

bool exchanges_data(const FunctionTotal& function) {
  return cause_of_function(function) == Cause::transfer &&
         (function.role.collective != Collective::none || function.role.messages.may_block);
}

struct Likeness {
  Int128 time = 0;    // in such functions
  Int128 shared = 0;  // in those that the other run has too
};

Likeness likeness(const RunSummary& run, const RunSummary& beside, bool (*counts)(const FunctionTotal&)) {
  Likeness found;
  for (const FunctionTotal& function : run.totals.functions) {
    if (!counts(function)) continue;
    found.time += function.exclusive;
    if (std::ranges::binary_search(beside.totals.functions, function.name, {}, &FunctionTotal::name))
      found.shared += function.exclusive;
  }
  return found;
}

// Another size changes a program's shares a great deal, but not which functions it has.
bool are_other_programs(const RunSummary& one, const RunSummary& other) {
  constexpr double least_shared = 0.2;
  constexpr double least_named = 0.5;
  if ((one.format == "paraver") != (other.format == "paraver")) return false;  // it names states, not functions
  const auto names_its_work = [&](const RunSummary& run) {
    return share(likeness(run, run, is_named_work).time, likeness(run, run, is_any_work).time) >= least_named;
  };
  const bool by_work = names_its_work(one) && names_its_work(other);
  if (!by_work && std::min(one.ranks(), other.ranks()) < 2) return false;
  const Likeness forth = likeness(one, other, by_work ? is_named_work : exchanges_data);
  const Likeness back = likeness(other, one, by_work ? is_named_work : exchanges_data);
  if (forth.time == 0 || back.time == 0) return false;
  return std::max(share(forth.shared, forth.time), share(back.shared, back.time)) < least_shared;
}

std::string main_function(const RunSummary& run) {
  const auto weight = [](const FunctionTotal& one) {
    return std::tuple(is_named_work(one), exchanges_data(one), one.exclusive);
  };
  return std::ranges::max(run.totals.functions, {}, weight).name;
}

}  // namespace

std::optional<std::string> function_of_part(const std::string& key) {
  return key.starts_with('\n') ? std::nullopt : std::optional(key);
}

RunSummary summarise_run(std::string name, std::string format, RunTotals totals, const Verdict& verdict) {
  RunSummary run{std::move(name),
                 std::move(format),
                 std::move(totals),
                 verdict.ledger,
                 verdict.iterations,
                 !verdict.gaps.missing_ranks.empty(),
                 verdict.gaps.ends_early || std::ranges::any_of(verdict.findings, is_unfinished),
                 {}};
  run.parts = run.ledger.is_of_gpus ? parts_of_gpus(run, verdict.gpu_tables) : parts_by_function(run, verdict);
  fit_to_span(run.parts, static_cast<double>(run.totals.span.value_or(0)));
  return run;
}

SpanParts parts_by_cause(const RunSummary& run) {
  SpanParts parts;
  for (const Cause cause : all_causes) parts[key_of(cause)] = {cause, per_worker(run.ledger[cause], run)};
  fit_to_span(parts, static_cast<double>(run.totals.span.value_or(0)));
  return parts;
}

bool check_same_program(std::span<const RunSummary> runs) {
  constexpr double least_alike = 0.5;
  bool are_named_alike = true;
  for (const RunSummary& one : runs) {
    for (const RunSummary& other : runs) {
      if (are_other_programs(one, other)) {
        throw Error(fmt::format(
            "{} and {} are runs of different programs: one spends its time in '{}' and the other in '{}'. Name runs "
            "of one program.",
            one.name, other.name, main_function(one), main_function(other)));
      }
      const Likeness work = likeness(one, other, is_any_work);
      const bool is_alike = one.format == other.format || share(work.shared, work.time) >= least_alike;
      are_named_alike = are_named_alike && is_alike && one.ledger.is_of_gpus == other.ledger.is_of_gpus;
    }
  }
  return are_named_alike;
}

}  // namespace ranksight
