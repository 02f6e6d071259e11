#include "read/chrome/trace_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "read/chrome/file_names.hpp"
#include "read/chrome/merged.hpp"
#include "read/flaws.hpp"

namespace ranksight::chrome {
namespace {

constexpr Flaw negative_duration{"negative_duration", "event", "with a negative duration kept as a call of no length"};

constexpr Flaw timeless_event{"timeless_event", "event", "at time 0, far from all others, skipped"};
constexpr Flaw absurd_length{"absurd_length", "kernel", "of absurd length cut short; its real length is not known"};

// Of "GPU 1", "GPU1" or XLA's "/device:GPU:1".
std::optional<Rank> gpu_in_label(std::string_view label) {
  if (const std::size_t at = label.find("/device:GPU:"); at != std::string_view::npos) {
    const std::string_view rest = label.substr(label.find("GPU:", at) + 4);
    return parse_rank(rest.substr(0, rest.find(' '))).value_or(0);
  }
  return label.starts_with("GPU") ? parse_rank(trimmed(label.substr(3))) : std::nullopt;
}

// XLA derives further lines from the streams, which repeat their kernels under other names.
bool is_derived_line(std::string_view name) {
  return std::ranges::any_of(std::initializer_list<std::string_view>{"XLA ", "Steps", "Name Scope", "TensorFlow Ops",
                                                                     "Framework Ops", "Source code", "Launch Stats"},
                             [&](std::string_view word) { return contains(name, word); });
}

// Its two ends may lie on different threads.
bool is_of_span(char phase) { return phase == 'b' || phase == 'S' || phase == 'e' || phase == 'F'; }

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

bool FileSummary::is_of_one_process() const {
  return merged_ranks.empty() && (is_pytorch() || has_tensors || (!gpu_pids.empty() && count_hosts(*this) <= 1));
}

std::uint32_t TraceFile::reader_of(const Event& event, EventBatch& batch) {
  if (event.phase == unusable) return no_reader;
  EventBatch::ThreadIds& ids = batch.known->threads[event.thread];
  if (!ids.thread) {
    const auto known = summary_.threads.find({ids.pid, ids.tid});
    if (known == summary_.threads.end()) return no_reader;
    ids.thread = &known->second;
  }
  return ids.thread->reader;
}

std::uint32_t TraceFile::sole_reader_of(const Event& event, EventBatch& batch) {
  const bool concerns_all = event.phase == 'M' || (reading_.needs.annotations && is_of_span(event.phase));
  return concerns_all ? no_reader : reader_of(event, batch);
}

[[gnu::noinline]] void TraceFile::note(const Flaw& flaw, const Event& event, EventBatch& batch) {
  const std::uint32_t reader = reader_of(event, batch);
  if (reader == no_reader ? readers_.leads() : readers_.is_own(reader))
    reading_.trace.diagnostics.note(flaw, summary_.place);
}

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
      note(flaws::damaged_record, event, batch);
      continue;
    }
    if (event.begin == 0 && has_lost_its_time(event, batch)) [[unlikely]] {
      note(timeless_event, event, batch);
      continue;
    }
    if (usual_time_ == 0) usual_time_ = event.begin;
    if (event.end < event.begin) note(negative_duration, event, batch);
    event.end = std::max(event.begin, event.end) + *base_time_;
    event.begin += *base_time_;
    add_record(event, batch, index);
  }
  sorter_.add(states_, rows_);
  sorter_.annotate(annotations_);
  pairs_.add(summary_.place.part, call_marks_, span_marks_);
  states_.clear();
  rows_.clear();
  annotations_.clear();
  call_marks_.clear();
  span_marks_.clear();
}

// PyTorch writes 0 where the GPU's runtime has given it no time, also into the flows and labels of such a kernel.
[[gnu::noinline]] bool TraceFile::has_lost_its_time(const Event& event, const EventBatch& batch) {
  constexpr Time day = Time{86'400} * 1'000'000'000;
  if (event.purpose == Purpose::none && event.phase != 'f') return false;
  if (usual_time_ == 0) {
    const auto timed = std::ranges::find_if(batch.events, [](const Event& one) { return one.begin != 0; });
    // Those before `event` have had the base time added.
    if (timed != batch.events.end() && &*timed > &event) usual_time_ = timed->begin;
  }
  return usual_time_ > day;
}

Thread& TraceFile::thread_of(EventBatch::ThreadIds& ids) {
  if (!ids.thread) [[unlikely]] {
    ids.thread = &summary_.threads[{ids.pid, ids.tid}];
    lane_limit.check(summary_.threads.size());
    if (ids.thread->reader == no_reader) ids.thread->reader = readers_.next_turn();
  }
  return *ids.thread;
}

FunctionId TraceFile::function_of(const Event& event, EventBatch::Name& name, Thread& thread) {
  if (name.function == FunctionId::idle) [[unlikely]] {
    name.function = reading_.trace.functions.intern(name.text.empty() ? "(unnamed)" : name.text);
    note_name(name.text);
  }
  if (event.begin <= thread.first_begin) [[unlikely]] {
    thread.first_begin = event.begin;
    thread.first_function = name.function;
  }
  thread.has_states = true;
  if (event.purpose != Purpose::none) (event.purpose <= Purpose::on_gpu ? thread.is_gpu : thread.is_host) = true;
  if (event.purpose == Purpose::runtime) thread.drives_gpu = true;
  return name.function;
}

[[gnu::noinline]] void TraceFile::note_name(std::string_view name) {
  if (name.starts_with("NEGOTIATE_")) summary_.has_tensors = true;
  if (!name.starts_with(step_label)) return;
  if (const auto step = parse_integer<std::int32_t>(name.substr(step_label.size())))
    summary_.steps.cover({*step, *step});
}

[[gnu::noinline]] void TraceFile::add_metadata(const Event& event, EventBatch::Known& known) {
  const std::string& text = known.names[event.name].text;
  if (event.purpose == Purpose::thread_name) thread_of(known.threads[event.thread]).name = trimmed(text);
  if (event.purpose != Purpose::process_label) return;
  const std::string& pid = known.threads[event.thread].pid;
  if (const std::optional<Rank> gpu = gpu_in_label(text)) {
    summary_.gpu_pids[pid] = *gpu;
  } else {
    summary_.process_names.try_emplace(pid, text);
  }
}

// Without a category, it is what runs on a stream of a GPU that the file has named before.
GpuWork TraceFile::gpu_work_of(const Event& event, const EventBatch::Name& name, EventBatch::ThreadIds& ids) const {
  if (event.purpose == Purpose::kernel) return GpuWork::kernel;
  if (event.purpose == Purpose::copy) return GpuWork::copy;
  if (event.purpose != Purpose::none || summary_.gpu_pids.empty()) return GpuWork::none;
  Thread& thread = *ids.thread;
  if (!thread.has_plain_kernels)
    thread.has_plain_kernels = summary_.gpu_pids.contains(ids.pid) && !is_derived_line(thread.name);
  if (!*thread.has_plain_kernels || thread.is_host) return GpuWork::none;
  const auto starts = [&](auto... words) { return (name.text.starts_with(words) || ...); };
  return starts("Memcpy", "Memset", "CopyHostTo", "CopyDeviceTo", "FillBuffer") ? GpuWork::copy : GpuWork::kernel;
}

[[gnu::noinline]] void TraceFile::add_gpu_work(const Event& event, EventBatch& batch, GpuWork work) {
  Thread& thread = *batch.known->threads[event.thread].thread;
  EventBatch::Name& name = batch.known->names[event.name];
  const std::optional<GpuLink> link = event.link == 0 ? std::nullopt : std::optional(batch.links[event.link - 1]);
  if (name.gpu_work < work) summary_.gpu_work.emplace_back(name.function, name.gpu_work = work);
  if (link && link->collective && !std::exchange(name.is_collective, true))
    summary_.collective_kernels.push_back(name.function);
  if (!std::exchange(thread.has_gpu_work, true)) thread.stream = &streams_.emplace_back(states_, rows_, thread.extent);
  thread.stream->add({{thread.lane.value(), {event.begin, event.end, name.function}}, link});
}

void TraceFile::add_call(const Event& event, EventBatch& batch) {
  EventBatch::ThreadIds& ids = batch.known->threads[event.thread];
  Thread& thread = *ids.thread;
  EventBatch::Name& name = batch.known->names[event.name];
  const FunctionId function = function_of(event, name, thread);
  if (const GpuWork work = gpu_work_of(event, name, ids); work != GpuWork::none) {
    add_gpu_work(event, batch, work);
    return;
  }
  if (thread.stream) thread.stream->flush();
  const LaneId lane = thread.lane.value();
  thread.extent.cover({event.begin, event.end});
  states_.push_back({lane, {event.begin, event.end, function}});
  if (event.link != 0 && !summary_.is_on_gpu(ids.pid, thread))
    rows_.push_back(launch_row(lane, event.begin, batch.links[event.link - 1].correlation.value_or(0)));
}

void TraceFile::add_record(const Event& event, EventBatch& batch, std::size_t index) {
  Thread& thread = thread_of(batch.known->threads[event.thread]);
  if (!readers_.is_own(thread.reader)) {
    if (reading_.needs.annotations && is_of_span(event.phase)) annotate(event, foreign_lane, batch, index);
    return;
  }
  if (!thread.lane) [[unlikely]] {
    thread.lane = reading_.trace.lanes.add({.kind = LaneKind::side});
  }
  thread.extent.cover(event.begin);
  EventBatch::Name& name = batch.known->names[event.name];
  if (event.phase == 'X') {
    add_call(event, batch);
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
  } else if (is_of_span(event.phase)) {
    const std::uint32_t hash = name.empty() ? 0 : static_cast<std::uint32_t>(hash_bytes(name)) | 1U;
    span_marks_.push_back({event.begin, extras.id, pairs_.keep(ends_span ? "" : name, values), hash, lane, ends_span});
  } else if (const std::optional<AnnotationKind> kind = annotation_kind(event.phase)) {
    const bool is_details = kind == AnnotationKind::details;
    if (is_details && values.empty()) return;
    const std::uint64_t id = kind >= AnnotationKind::flow_start ? extras.id + summary_.place.part : 0;
    annotations_.push_back({lane, {event.begin, event.end, *kind, id, is_details ? "" : name, values}});
  }
}

void TraceFile::finish_streams() {
  const Extent others = readers_.covering(summary_.extent());
  for (Stream& stream : streams_) reading_.trace.diagnostics.note(absurd_length, summary_.place, stream.finish(others));
  sorter_.add(states_, rows_);
}

void TraceFile::pool_threads() {
  if (readers_.is_alone()) return;
  std::erase_if(summary_.threads, [this](const auto& one) { return !readers_.is_own(one.second.reader); });
  auto all = std::tuple(std::move(summary_.threads), summary_.has_tensors, summary_.steps);
  readers_.merge(all, [](auto& ours, auto& theirs) {
    std::get<0>(ours).merge(std::get<0>(theirs));
    std::get<1>(ours) |= std::get<1>(theirs);
    std::get<2>(ours).cover(std::get<2>(theirs));
  });
  std::tie(summary_.threads, summary_.has_tensors, summary_.steps) = std::move(all);
}

void TraceFile::finish(const Header& header) {
  finish_streams();
  for (auto& [ids, thread] : summary_.threads)
    thread.first_name = hash_bytes(reading_.trace.functions[thread.first_function].name);
  pool_threads();
  const std::string& path = summary_.place.text;
  if (header.is_mixed) {
    throw Error(
        fmt::format("{}: it holds several traces, with different ranks or base times. Name each one's file.", path));
  }
  summary_.header = header;
  if (!header.rank) summary_.header.rank = rank_in_name(path);
  Diagnostics told_by_leader;
  find_merged_ranks(summary_, readers_.leads() ? reading_.trace.diagnostics : told_by_leader);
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
