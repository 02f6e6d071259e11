#include "read/paraver/trace_builder.hpp"

#include <fmt/format.h>

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "read/flaws.hpp"
#include "read/rank_roll.hpp"

namespace ranksight::paraver {
namespace {

constexpr std::uint64_t sent_bytes_type = 50'100'001;
constexpr std::uint64_t is_root_type = 50'100'003;
constexpr std::uint64_t communicator_type = 50'100'004;

// Only Running is useful work.
Category category_of(std::string_view state) {
  constexpr auto communicating = std::to_array<std::string_view>(
      {"send", "receive", "message", "wait", "probe", "communication", "remote", "one-sided", "transfer", "atomic"});
  const std::string name = lower_case(state);
  if (name == "running") return Category::compute;
  if (name == "idle" || name == "not created") return Category::idle;
  if (name == "i/o") return Category::io;
  if (contains(name, "synchroni") || contains(name, "fork/join") ||
      contains(name, "lock") != contains(name, "blocking"))
    return Category::synchronisation;
  const bool communicates =
      std::ranges::any_of(communicating, [&](std::string_view word) { return contains(name, word); });
  return communicates ? Category::communication : Category::overhead;
}

std::string label_at(const std::vector<std::string>& labels, std::uint64_t index) {
  return index < labels.size() ? labels[index] : "";
}

}  // namespace

TraceBuilder::TraceBuilder(const Input& input, const Labels& labels, Reading& reading, const Readers& readers)
    : input_(input), labels_(labels), reading_(reading), readers_(readers), sorter_(reading) {
  for (const auto& [state, colour] : labels.state_colours) colours_.try_emplace(labels.state_name(state), colour);
}

void TraceBuilder::begin(std::string_view header_line) {
  if (header_)
    throw Error(fmt::format("{}: it holds two traces, one after the other. Give each a file.", input_.name()));
  header_ = parse_header(header_line);
  if (!header_) throw Error(fmt::format("{}: its #Paraver line is damaged. Merge the trace again.", input_.name()));
  Int128 declared = 0;
  for (const auto& tasks : header_->applications) {
    for (const Header::Task& task : tasks) declared += task.threads;
  }
  if (declared > lane_limit.most) lane_limit.refuse();

  LaneTable& lanes = reading_.trace.lanes;
  Rank rank = 0;
  for (const auto& tasks : header_->applications) {
    threads_.emplace_back();
    for (const Header::Task& task : tasks) {
      std::vector<Thread>& threads = threads_.back().emplace_back();
      while (threads.size() < task.threads) {
        const std::array<std::uint64_t, 4> place = {0, threads_.size(), threads_.back().size(), threads.size() + 1};
        const std::uint32_t reader = reader_of(place, readers_.size());
        threads.push_back({lanes.add({.rank = rank,
                                      .thread = std::ssize(threads),
                                      .name = label_at(labels_.threads, lanes.size()),
                                      .host = label_at(labels_.nodes, task.node - 1),
                                      .reader = reader}),
                           rank, reader == readers_.index()});
      }
      ++rank;
    }
  }
}

TraceBuilder::Thread* TraceBuilder::thread_at(Numbers place) {
  if (place[1] - 1 >= threads_.size()) return nullptr;
  auto& tasks = threads_[place[1] - 1];
  if (place[2] - 1 >= tasks.size()) return nullptr;
  auto& threads = tasks[place[2] - 1];
  return place[3] - 1 < threads.size() ? &threads[place[3] - 1] : nullptr;
}

std::optional<Time> TraceBuilder::time_of(std::uint64_t ticks) const {
  const Int128 time = Int128{ticks} * header_->unit;
  return is_valid_time(time) ? std::optional(static_cast<Time>(time)) : std::nullopt;
}

FunctionId TraceBuilder::function_of(std::uint64_t state) {
  if (const auto found = functions_.find(state); found != functions_.end()) return found->second;
  const std::string name = labels_.state_name(state);
  if (category_of(name) == Category::idle) return functions_[state] = FunctionId::idle;
  const FunctionId id = reading_.trace.functions.intern(name);
  Function& function = reading_.trace.functions.edit(id);
  function.role.category = category_of(name);
  function.role.collective = Collective::none;
  if (const auto colour = colours_.find(name); colour != colours_.end()) function.colour = colour->second;
  return functions_[state] = id;
}

bool TraceBuilder::add_state(Thread& thread, Numbers numbers) {
  const std::optional<Time> begin = time_of(numbers[4]);
  const std::optional<Time> end = time_of(numbers[5]);
  if (!begin || !end || *end < *begin) return false;
  thread.extent.cover({*begin, *end});
  const FunctionId function = function_of(numbers[6]);
  if (function != FunctionId::idle) states_.push_back({thread.lane, {*begin, *end, function}});
  return true;
}

void TraceBuilder::switch_call(Thread& thread, Time time, std::uint64_t type, std::uint64_t value) {
  if (thread.call && time >= thread.collective.began) {
    annotations_.push_back({thread.lane, {.begin = thread.collective.began, .end = time, .name = *thread.call}});
    thread.collective.time = time;
    if (thread.collective.collective != Collective::none) transfers_.push_back(thread.collective);
  }
  const auto label = labels_.calls.find({type, value});
  thread.call = value == 0 || label == labels_.calls.end() ? nullptr : &label->second;
  const Collective kind =
      thread.call && type == collective_call_type ? role_by_name(*thread.call).collective : Collective::none;
  thread.collective = {.began = time,
                       .lane = thread.lane,
                       .operation = kind == Collective::barrier ? Operation::barrier : Operation::collective,
                       .collective = kind};
}

bool TraceBuilder::add_events(Thread& thread, Numbers numbers) {
  const std::optional<Time> time = time_of(numbers[4]);
  if (!time) return false;
  thread.extent.cover(*time);
  if (!reading_.needs.transfers && !reading_.needs.annotations) return true;
  for (std::size_t at = 5; at < numbers.size(); at += 2) {
    if (numbers[at] >= first_call_type && numbers[at] <= last_call_type)
      switch_call(thread, *time, numbers[at], numbers[at + 1]);
  }
  for (std::size_t at = 5; at < numbers.size(); at += 2) {
    const std::uint64_t value = numbers[at + 1];
    if (numbers[at] == sent_bytes_type) thread.collective.bytes = value;
    if (numbers[at] == is_root_type && value != 0) thread.collective.peer = thread.rank;
    if (numbers[at] == communicator_type && value < paired_by_input)
      thread.collective.communicator = static_cast<std::uint32_t>(value);
  }
  return true;
}

// Each side has a logical time, when the program asked, and a physical one, when the data moved.
bool TraceBuilder::add_message(Thread& sender, Numbers numbers, std::uint64_t number) {
  Thread* const receiver = thread_at(numbers.subspan(6));
  const std::optional<Time> sent = time_of(numbers[4]);
  const std::optional<Time> posted = time_of(numbers[10]);
  const std::optional<Time> received = time_of(std::max(numbers[10], numbers[11]));
  if (!receiver || !sent || !posted || !received || !is_valid_time(numbers[12])) return false;
  sender.extent.cover(*sent);
  receiver->extent.cover(*received);
  Transfer transfer{.time = *sent,
                    .began = *sent,
                    .bytes = numbers[12],
                    .tag = number,
                    .lane = sender.lane,
                    .peer = receiver->rank,
                    .communicator = paired_by_input};
  if (sender.is_own) transfers_.push_back(transfer);
  transfer.operation = Operation::receive;
  transfer.began = *posted;
  transfer.time = *received;
  transfer.lane = receiver->lane;
  transfer.peer = sender.rank;
  if (receiver->is_own) transfers_.push_back(transfer);
  return true;
}

// False if it is damaged, and this process is the one to tell.
bool TraceBuilder::add_record(const Record& record, Numbers numbers) {
  if (record.kind == RecordKind::damaged) return !readers_.leads();
  Thread* const thread = thread_at(numbers);
  if (!thread) return reader_of(numbers, readers_.size()) != readers_.index();
  if (record.kind == RecordKind::message)
    return add_message(*thread, numbers, messages_ + record.messages_before) || !thread->is_own;
  if (!thread->is_own) return true;
  return record.kind == RecordKind::state ? add_state(*thread, numbers) : add_events(*thread, numbers);
}

void TraceBuilder::add(const Records& shard) {
  for (const Record& record : shard.records) {
    if (record.kind == RecordKind::header) {
      begin(shard.header);
    } else if (record.kind == RecordKind::cut) {
      cut_ = true;
    } else if (header_ && !add_record(record, shard.numbers_of(record))) {
      const std::uint64_t line = lines_ + record.line + 1;
      reading_.trace.diagnostics.note(flaws::damaged_record, {0, line, fmt::format("{}:{}", input_.name(), line)});
    }
  }
  lines_ += shard.lines;
  messages_ += shard.messages;
  sorter_.add(states_, transfers_);
  sorter_.annotate(annotations_);
  states_.clear();
  transfers_.clear();
  annotations_.clear();
}

void TraceBuilder::finish() {
  LaneTable& lanes = reading_.trace.lanes;
  for (const Thread& thread : threads_ | std::views::join | std::views::join) lanes.cover(thread.lane, thread.extent);
  lanes.seal();
  pool_extents(reading_);
  Extent all;
  RankRoll roll;
  for (const LaneId id : lanes.all()) {
    all.cover(lanes[id].extent);
    roll.declare(lanes[id].rank + 1);
    if (!lanes[id].extent.empty()) roll.add_present(lanes[id].rank);
  }
  // A cut between lines shows only in records that end well before the header says.
  const bool ends_early =
      header_ && Int128{std::max<Time>(all.last, 0)} * 100 < Int128{header_->end} * header_->unit * 99;
  if (cut_ || ends_early) {
    reading_.trace.diagnostics.note(flaws::cut_file, {.text = input_.name()});
  } else {
    roll.warn_of_missing(reading_.trace.diagnostics, "record");
  }
  sorter_.write_lanes();
}

}  // namespace ranksight::paraver
