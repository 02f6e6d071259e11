#include "read/perfetto/events/event_writer.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "read/perfetto/events/arguments.hpp"
#include "read/secrets.hpp"

namespace ranksight::perfetto {
namespace {

constexpr std::size_t events_at_once = 2048;
constexpr std::size_t most_gpus_of_a_stream = 256;

std::string_view shown_name(std::string_view name) {
  const std::string_view kept = without_secrets(name);
  return kept.empty() ? "(unnamed)" : kept;
}

std::int32_t device_of(const RocmTrack& track, const RocmArguments& arguments, bool is_to_device) {
  if (track.kind == RocmTrack::Kind::stream && track.has_other_numbers) return -1;
  const std::int32_t of_copy = is_to_device ? arguments.target_agent : arguments.source_agent;
  if (track.kind == RocmTrack::Kind::queue) return track.device;
  const std::int32_t named = std::max(arguments.agent, of_copy);
  return named >= 0 ? named : track.device;
}

}  // namespace

EventWriter::EventWriter(Destination& destination, std::size_t file)
    : destination_(destination),
      needs_(destination.reading.needs),
      file_(file),
      flows_(destination.reading, destination.sorter, file) {}

[[gnu::flatten]] void EventWriter::add(const TrackEvent& event, Time time, Track& track, Sequence& sequence) {
  if (needs_.annotations) write_arguments(event, sequence.state, values_);
  if (track.opener != &sequence && (event.phase == 'B' || event.phase == 'E')) {
    leave_to_sorting(track);
    track.opener = &sequence;
  }
  if (event.phase == 'B' || (event.phase == 'X' && event.legacy)) {
    begin_call(event, time, track, sequence);
  } else if (event.phase == '#') {
    add_counter(event, time, track, sequence.state);
  } else if (event.phase == 'E' || contains("iIRnCstfbeSF", {&event.phase, 1})) {
    TrackLane& lane = lane_of(track);
    lane.extent.cover(time);
    if (event.phase == 'E') end_call(time, track, lane.id);
    if (event.phase != 'E' && needs_.annotations) add_note(event, time, lane.id, track);
    if (!event.flows.empty()) add_flows(event, {.time = time, .lane = lane.id}, 0);
  }
  if (states_.size() + call_marks_.size() + span_marks_.size() >= events_at_once) flush();
}

void EventWriter::begin_call(const TrackEvent& event, Time time, Track& track, const Sequence& sequence) {
  const Int128 end = event.phase == 'X' ? time + Int128{event.legacy->duration_us} * 1000 : time;
  if (!is_valid_time(end)) throw Malformed("a call is too long");
  const bool is_on_gpu =
      track.rocm.kind != RocmTrack::Kind::none || (event.category.role == RocmRole::gpu_work && !track.pid);
  const bool is_of_rocm = is_on_gpu || event.category.role != RocmRole::none;
  const bool reads_arguments = is_on_gpu || (is_of_rocm && event.flows.empty() && needs_.transfers);
  const RocmArguments arguments = reads_arguments ? rocm_arguments_of(event, sequence.state) : RocmArguments{};
  const FunctionId function = function_of(event, is_on_gpu);
  const OnGpu gpu = is_on_gpu ? on_gpu_[raw(function)] : OnGpu{};

  TrackLane& lane =
      gpu.work == GpuWork::none ? lane_of(track) : lane_of(track, device_of(track.rocm, arguments, gpu.is_to_device));
  const bool is_in_order = is_of_rocm || (sequence.state.track == track.uuid && time >= lane.extent.last);
  lane.has_calls = true;
  lane.has_gpu_work = lane.has_gpu_work || gpu.work != GpuWork::none;
  lane.has_kernels = lane.has_kernels || gpu.work == GpuWork::kernel;
  lane.extent.cover({time, static_cast<Time>(end)});
  add_flows(event, {.time = time, .size = arguments.size, .lane = lane.id, .is_gpu_work = gpu.work != GpuWork::none},
            arguments.correlation);
  if (event.phase == 'X') {
    add_call({time, function, lane.id}, static_cast<Time>(end), track.open.size(), values_);
    return;
  }
  track.open.push_back({time, function, lane.id});
  if (needs_.annotations) track.open_values.push_back(values_);
  if (!is_in_order || track.open.size() > depth_limit.most) leave_to_sorting(track);
}

void EventWriter::end_call(Time time, Track& track, LaneId lane) {
  if (track.open.empty() || time < track.open.back().begin) [[unlikely]] {
    leave_to_sorting(track);
    call_marks_.push_back(
        {.time = time, .texts_at = destination_.pairs.keep({}, values_), .lane = lane, .is_end = true});
    return;
  }
  if (needs_.annotations) {
    std::string& first = track.open_values.back();
    if (!first.empty() && !values_.empty()) first.replace(first.size() - 1, 1, ",").append(values_, 1);
    if (!first.empty()) values_.swap(first);
    track.open_values.pop_back();
  }
  add_call(track.open.back(), time, track.open.size() - 1, values_);
  track.open.pop_back();
}

// Of calls with equal times, those that are left to sorting are outside.
void EventWriter::add_call(const OpenCall& call, Time end, std::size_t depth, std::string_view values) {
  states_.push_back(
      {call.lane, {call.begin, end, call.function, static_cast<std::uint32_t>(depth_limit.most + depth)}});
  if (!values.empty()) annotate(call.lane, {.begin = call.begin, .end = end, .values = values});
}

[[gnu::noinline]] void EventWriter::leave_to_sorting(Track& track) {
  for (std::size_t at = 0; at < track.open.size(); ++at) {
    const auto [begin, function, lane] = track.open[at];
    const std::uint64_t texts_at = needs_.annotations ? destination_.pairs.keep({}, track.open_values[at]) : 0;
    call_marks_.push_back({.time = begin, .texts_at = texts_at, .name = raw(function), .lane = lane});
  }
  track.open.clear();
  track.open_values.clear();
}

[[gnu::noinline]] void EventWriter::add_counter(const TrackEvent& event, Time time, Track& track,
                                                IncrementalState& state) {
  TrackLane& lane = lane_of(track);
  lane.extent.cover(time);
  if (!needs_.annotations) return;
  const double value = track.is_incremental ? state.counter_totals[track.uuid] += event.value : event.value;
  values_ = R"({"value":)" + json_number(value * track.unit) + '}';
  annotate(lane.id, {time, time, AnnotationKind::counter, 0, shown_name(track.name), values_});
}

[[gnu::noinline]] void EventWriter::add_note(const TrackEvent& event, Time time, LaneId lane, const Track& track) {
  const std::string_view name = shown_name(event.name);
  const LegacyFields legacy = event.legacy.value_or(LegacyFields{});
  const std::uint64_t scope = legacy.has_local_id ? static_cast<std::uint64_t>(track.pid.value_or(0)) + 1 : 0;
  const std::uint64_t id = mix_bits(mix_bits(mix_bits(file_ + 1) + scope) + legacy.id);
  if (contains("beSF", {&event.phase, 1})) {
    const bool is_end = event.phase == 'e' || event.phase == 'F';
    const std::uint32_t hash = event.name.empty() ? 0 : static_cast<std::uint32_t>(hash_bytes(name)) | 1U;
    span_marks_.push_back({time, id, destination_.pairs.keep(is_end ? "" : name, values_), hash, lane, is_end});
  } else if (const std::size_t part = std::string_view("stf").find(event.phase); part != std::string_view::npos) {
    annotate(lane,
             {time, time, static_cast<AnnotationKind>(raw(AnnotationKind::flow_start) + part), id, name, values_});
  } else {
    annotate(lane,
             {time, time, event.phase == 'C' ? AnnotationKind::counter : AnnotationKind::instant, 0, name, values_});
  }
}

// ROCm's tools make a flow of each correlation id. A GPU's work has one row, even if it has no id.
void EventWriter::add_flows(const TrackEvent& event, FlowStop stop, std::uint64_t correlation) {
  if (!needs_.transfers && !needs_.annotations) return;
  stop.id = correlation;
  if (event.flows.empty() && (stop.is_gpu_work || correlation != 0)) flows_.add(stop);
  for (const FlowId& flow : event.flows) {
    stop.id = flow.id;
    stop.is_last = flow.is_last;
    flows_.add(stop);
    stop.is_gpu_work = false;
  }
}

[[gnu::noinline]] void EventWriter::annotate(LaneId lane, const Annotation& annotation) {
  const LaneAnnotation one{lane, annotation};
  destination_.sorter.annotate({&one, 1});
}

FunctionId EventWriter::function_of(const TrackEvent& event, bool is_on_gpu) {
  FunctionId unkept = FunctionId::idle;
  const auto kept = is_on_gpu ? &EventName::on_gpu : &EventName::on_host;
  FunctionId& known = event.interned_name ? event.interned_name->*kept : unkept;
  return known != FunctionId::idle ? known : known = function_named(event.name, is_on_gpu);
}

[[gnu::noinline]] FunctionId EventWriter::function_named(std::string_view name, bool is_on_gpu) {
  return (is_on_gpu ? gpu_functions_ : host_functions_).get(name, [&] {
    FunctionTable& functions = destination_.reading.trace.functions;
    if (!is_on_gpu) return functions.intern(shown_name(name));
    const GpuFunction gpu = gpu_function_of(shown_name(name));
    const FunctionId function = functions.intern(gpu.name);
    on_gpu_[raw(function)] = {gpu.work, gpu.name == "Memcpy HtoD"};
    return function;
  });
}

// Without a device, the one that was used last.
TrackLane& EventWriter::lane_of(Track& track, std::optional<std::int32_t> device) {
  if (!track.lanes.empty()) {
    TrackLane& latest = track.lanes[track.latest_lane];
    if (device && !latest.has_gpu_work) latest.device = *device;
    if (!device || latest.device == *device) return latest;
  }
  const auto found = std::ranges::find(track.lanes, device.value_or(-1), &TrackLane::device);
  if (found == track.lanes.end() && track.lanes.size() == most_gpus_of_a_stream) throw Malformed("too many GPUs");
  track.latest_lane = static_cast<std::size_t>(found - track.lanes.begin());
  if (found == track.lanes.end())
    track.lanes.push_back({destination_.reading.trace.lanes.add({.kind = LaneKind::side}), device.value_or(-1)});
  return track.lanes[track.latest_lane];
}

[[gnu::noinline]] void EventWriter::flush() {
  destination_.sorter.add(states_);
  destination_.pairs.add(file_, call_marks_, span_marks_);
  states_.clear();
  call_marks_.clear();
  span_marks_.clear();
}

std::map<FunctionId, GpuWork> EventWriter::finish(Tracks& tracks) {
  for (Track& track : tracks.all()) leave_to_sorting(track);
  flush();
  flows_.finish();
  std::map<FunctionId, GpuWork> works;
  for (const auto& [function, gpu] : on_gpu_) works[static_cast<FunctionId>(function)] = gpu.work;
  return works;
}

}  // namespace ranksight::perfetto
