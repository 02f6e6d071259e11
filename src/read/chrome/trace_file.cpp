#include "read/chrome/trace_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "read/chrome/file_names.hpp"
#include "read/flaws.hpp"

namespace ranksight::chrome {
namespace {

constexpr Flaw negative_duration{"negative_duration", "event", "with a negative duration kept as a call of no length"};

std::optional<AnnotationKind> annotation_kind(char phase) {
  switch (phase) {
    case 'X':
      return AnnotationKind::details;
    case 'i':
    case 'I':
    case 'n':
    case 'R':
      return AnnotationKind::instant;
    case 'C':
      return AnnotationKind::counter;
    case 's':
      return AnnotationKind::flow_start;
    case 't':
      return AnnotationKind::flow_step;
    case 'f':
      return AnnotationKind::flow_end;
    default:
      return std::nullopt;
  }
}

}  // namespace

Extent FileSummary::extent() const {
  Extent all;
  for (const auto& [ids, thread] : threads) all.cover(thread.extent);
  return all;
}

bool FileSummary::is_pytorch() const { return header.is_pytorch || threads.contains({"Spans", "PyTorch Profiler"}); }

[[gnu::flatten]] void TraceFile::add(EventBatch& batch, const Header& header) {
  if (!base_time_) base_time_ = header.base_time.value_or(0);
  for (std::size_t index = 0; index < batch.events.size(); ++index) {
    Event& event = batch.events[index];
    if (event.phase == 'M') {
      add_metadata(event, *batch.known);
      continue;
    }
    if (event.phase == unusable || !is_valid_time(Int128{event.begin} + *base_time_) ||
        !is_valid_time(Int128{event.end} + *base_time_)) {
      note(flaws::damaged_record);
      continue;
    }
    if (event.end < event.begin) note(negative_duration);
    event.end = std::max(event.begin, event.end) + *base_time_;
    event.begin += *base_time_;
    add_record(event, batch, index);
  }
  sorter_.add(states_);
  sorter_.annotate(annotations_);
  pairs_.add(summary_.place.part, call_marks_, span_marks_);
  states_.clear();
  annotations_.clear();
  call_marks_.clear();
  span_marks_.clear();
}

Thread& TraceFile::thread_of(EventBatch::ThreadIds& ids) {
  if (!ids.thread) [[unlikely]] {
    ids.thread = &summary_.threads[{ids.pid, ids.tid}];
    lane_limit.check(summary_.threads.size());
  }
  return *ids.thread;
}

FunctionId TraceFile::function_of(const Event& event, EventBatch::Name& name, Thread& thread) {
  if (name.function == FunctionId::idle) [[unlikely]] {
    name.function = reading_.trace.functions.intern(name.text.empty() ? "(unnamed)" : name.text);
    note_step(name.text);
  }
  if (event.begin <= thread.first_begin) [[unlikely]] {
    thread.first_begin = event.begin;
    thread.first_function = name.function;
  }
  thread.has_states = true;
  if (event.purpose != Purpose::none) thread.is_gpu = true;
  if (event.purpose == Purpose::kernel && !name.is_kernel) {
    name.is_kernel = true;
    summary_.kernels.push_back(name.function);
  }
  return name.function;
}

[[gnu::noinline]] void TraceFile::note_step(std::string_view name) {
  constexpr std::string_view prefix = "ProfilerStep#";
  if (!name.starts_with(prefix)) return;
  if (const auto step = parse_integer<std::int32_t>(name.substr(prefix.size()))) summary_.steps.cover({*step, *step});
}

[[gnu::noinline]] void TraceFile::add_metadata(const Event& event, EventBatch::Known& known) {
  const std::string& text = known.names[event.name].text;
  if (event.purpose == Purpose::thread_name) thread_of(known.threads[event.thread]).name = trimmed(text);
  const bool names_gpu = (text.starts_with("GPU ") && parse_rank(text.substr(4))) || contains(text, "/device:GPU:");
  if (event.purpose == Purpose::process_label && names_gpu) summary_.gpu_pids.insert(known.threads[event.thread].pid);
}

void TraceFile::add_record(const Event& event, EventBatch& batch, std::size_t index) {
  Thread& thread = thread_of(batch.known->threads[event.thread]);
  if (!thread.lane) [[unlikely]] {
    thread.lane = reading_.trace.lanes.add({.kind = LaneKind::side});
  }
  thread.extent.cover({event.begin, event.end});
  EventBatch::Name& name = batch.known->names[event.name];
  if (event.phase == 'X') {
    states_.push_back({*thread.lane, {event.begin, event.end, function_of(event, name, thread)}});
  } else if (event.phase == 'B') {
    call_marks_.push_back({.time = event.begin, .name = raw(function_of(event, name, thread)), .lane = *thread.lane});
  } else if (event.phase == 'E') {
    call_marks_.push_back({.time = event.begin, .lane = *thread.lane, .is_end = true});
  }
  if (reading_.needs.annotations) annotate(event, *thread.lane, batch, index);
}

[[gnu::noinline]] void TraceFile::annotate(const Event& event, LaneId lane, const EventBatch& batch,
                                           std::size_t index) {
  const Extras& extras = batch.extras[index];
  const std::string_view values = std::string_view(batch.values).substr(extras.values_at, extras.values_size);
  const std::string_view name = batch.known->names[event.name].text;
  const bool ends_span = event.phase == 'e' || event.phase == 'F';
  if (event.phase == 'B' || event.phase == 'E') {
    call_marks_.back().texts_at = pairs_.keep({}, values);
  } else if (event.phase == 'b' || event.phase == 'S' || ends_span) {
    const std::uint32_t hash = name.empty() ? 0 : static_cast<std::uint32_t>(hash_bytes(name)) | 1U;
    span_marks_.push_back({event.begin, extras.id, pairs_.keep(ends_span ? "" : name, values), hash, lane, ends_span});
  } else if (const std::optional<AnnotationKind> kind = annotation_kind(event.phase)) {
    const bool is_details = kind == AnnotationKind::details;
    if (is_details && values.empty()) return;
    const std::uint64_t id = kind >= AnnotationKind::flow_start ? extras.id + summary_.place.part : 0;
    annotations_.push_back({lane, {event.begin, event.end, *kind, id, is_details ? "" : name, values}});
  }
}

void TraceFile::finish(const Header& header) {
  const std::string& path = summary_.place.text;
  if (header.is_mixed) {
    throw Error(
        fmt::format("{}: it holds several traces, with different ranks or base times. Name each one's file.", path));
  }
  summary_.header = header;
  if (!header.rank) summary_.header.rank = rank_in_name(path);
  for (auto& [ids, thread] : summary_.threads)
    thread.first_name = hash_bytes(reading_.trace.functions[thread.first_function].name);
  const Extent extent = summary_.extent();
  if (extent.empty()) return;
  summary_.late_shift = header.base_time.value_or(0) - base_time_.value_or(0);
  if (!is_valid_time(Int128{extent.first} + summary_.late_shift) ||
      !is_valid_time(Int128{extent.last} + summary_.late_shift)) {
    throw Error(
        fmt::format("{}: baseTimeNanoseconds puts its times more than 146 years from 0. Check that value.", path));
  }
}

}  // namespace ranksight::chrome
