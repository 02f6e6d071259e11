#include "read/rocprof/process_writer.hpp"

namespace ranksight::rocprof {
namespace {

using gpu_job::Layer;
using gpu_job::Stream;

// No system has larger ids of threads.
constexpr std::uint64_t highest_tid = std::numeric_limits<std::uint32_t>::max();

constexpr auto copy_kinds = std::to_array<std::pair<std::string_view, Stream::Kind>>({
    {"Memcpy HtoD", Stream::Kind::copies_in},
    {"Memcpy DtoH", Stream::Kind::copies_out},
    {"Memcpy DtoD", Stream::Kind::copies_across},
});

Layer layer_of(Section section) {
  if (section == Section::marker) return Layer::range;
  if (section == Section::library) return Layer::library;
  return section == Section::hip ? Layer::runtime : Layer::system;
}

Stream stream_of(const GpuRecord& record, std::int32_t gpu, Stream::Kind otherwise, std::uint64_t number) {
  if (record.stream != 0) return {gpu, Stream::Kind::stream, static_cast<std::int64_t>(record.stream)};
  return {gpu, otherwise, static_cast<std::int64_t>(number)};
}

}  // namespace

ProcessWriter::ProcessWriter(Reading& reading, gpu_job::Feed& feed, gpu_job::Process& process, Tables& tables,
                             Time shift)
    : trace_(reading.trace),
      feed_(feed),
      process_(process),
      gpu_records_(reading.workspace, reading.workspace.memory / 32 / worker_count()),
      calls_(reading.workspace, reading.workspace.memory / 32 / worker_count()),
      tables_(tables),
      shift_(shift),
      needs_launches_(reading.needs.transfers) {}

void ProcessWriter::use_tables() {
  std::ranges::stable_sort(tables_.messages, {}, [](const auto& message) { return message.first; });
  has_tables_ = true;
}

// Copies follow the calls in the file, so it is not yet known which calls are launches.
void ProcessWriter::add(Section section, std::span<const GpuRecord> records) {
  const bool is_call = section != Section::kernel && section != Section::copy;
  for (const GpuRecord& record : records) {
    if (has_tables_ && !(is_call && needs_launches_)) {
      write(record, section);
    } else if (is_call) {
      calls_.append(raw(section), record);
    } else {
      gpu_records_.append(raw(section), record);
    }
  }
}

// The clock counts from the start of the machine, so 0 is no time.
std::optional<Window> ProcessWriter::window_of(const Record& record) const {
  if (record.begin == 0) return std::nullopt;
  return gpu_job::valid_window(Int128{record.begin} + shift_, Int128{record.end} + shift_);
}

const std::string* ProcessWriter::operation_of(const Record& record) const {
  if (record.kind >= tables_.operations.size()) return nullptr;
  const std::vector<std::string>& names = tables_.operations[record.kind];
  return record.operation < names.size() ? &names[record.operation] : nullptr;
}

std::optional<FunctionId> ProcessWriter::function_of(const Record& record) {
  const std::string* const name = operation_of(record);
  if (!name) return std::nullopt;
  const auto [found, is_new] = operations_.try_emplace(record.kind << 32U | record.operation);
  if (is_new) found.value() = trace_.functions.intern(*name);
  return found->second;
}

// The runtime does most copies and fills within a GPU by kernels of its own.
const ProcessWriter::KnownKernel* ProcessWriter::kernel_of(const GpuRecord& record) {
  if (const auto found = kernels_.find(record.kernel); found != kernels_.end()) return &found->second;
  const auto symbol = tables_.kernels.find(record.kernel);
  if (symbol == tables_.kernels.end()) return nullptr;
  const std::string& name = symbol->second;
  const bool is_copy = name.starts_with("__amd_rocclr_copy") || name.starts_with("__amd_rocclr_fill");
  return &(kernels_[record.kernel] = {feed_.gpu_function(name, is_copy ? GpuWork::copy : GpuWork::kernel), is_copy});
}

bool ProcessWriter::write_kernel(const GpuRecord& record) {
  const std::optional<Window> time = window_of(record);
  const auto agent = tables_.gpus.find(record.agent);
  const KnownKernel* const kernel = kernel_of(record);
  if (!time || kernel == nullptr || agent == tables_.gpus.end() || !agent->second) return false;
  const LaneId lane =
      process_.lane_of_stream(stream_of(record, *agent->second, Stream::Kind::queue, record.queue), trace_.lanes);
  feed_.add_gpu_work(process_, lane, *time, kernel->function, record.correlation, kernel->is_copy ? 0 : record.size);
  return true;
}

// A copy is the work of the GPU that it leaves, else of the one that it reaches.
bool ProcessWriter::write_copy(const GpuRecord& record) {
  const std::optional<Window> time = window_of(record);
  const auto from = tables_.gpus.find(record.source);
  const auto to = tables_.gpus.find(record.agent);
  if (!time || from == tables_.gpus.end() || to == tables_.gpus.end()) return false;
  const std::optional<std::int32_t> gpu = from->second ? from->second : to->second;
  if (!gpu) return true;
  const std::size_t direction = (from->second ? 1U : 0U) + (from->second && to->second ? 1U : 0U);
  const auto [name, kind] = copy_kinds.at(direction);
  std::optional<FunctionId>& function = copies_.at(direction);
  if (!function) function = feed_.gpu_function(name, GpuWork::copy);
  const LaneId lane = process_.lane_of_stream(stream_of(record, *gpu, kind, 0), trace_.lanes);
  feed_.add_gpu_work(process_, lane, *time, *function, record.correlation, record.size);
  return true;
}

bool ProcessWriter::write_call(const Record& record, Section section) {
  const std::optional<Window> time = window_of(record);
  std::optional<FunctionId> function = function_of(record);
  if (!time || !function || record.thread > highest_tid) return false;
  const LaneId lane = process_.lane_of_thread(static_cast<std::int64_t>(record.thread), trace_.lanes);
  if (section == Section::marker) {
    const auto& messages = tables_.messages;
    const auto message = std::ranges::lower_bound(messages, std::pair(record.correlation, FunctionId::idle));
    if (message != messages.end() && message->first == record.correlation) function = message->second;
    if (*operation_of(record) == "roctxMarkA") {
      feed_.annotate(lane, {time->begin, time->begin, AnnotationKind::instant, 0, trace_.functions[*function].name});
      return true;
    }
  } else {
    feed_.add_launch(process_, lane, time->begin, record.correlation);
  }
  feed_.add_call(lane, *time, *function, layer_of(section));
  return true;
}

void ProcessWriter::write(const GpuRecord& record, Section section) {
  bool is_sound = false;
  if (section == Section::kernel) {
    is_sound = write_kernel(record);
  } else {
    is_sound = section == Section::copy ? write_copy(record) : write_call(record, section);
  }
  if (!is_sound) ++damaged_;
}

std::uint64_t ProcessWriter::finish() {
  if (!has_tables_) use_tables();
  gpu_records_.seal();
  calls_.seal();
  for (const Section section : {Section::kernel, Section::copy}) {
    for (auto rows = gpu_records_.drain(raw(section)); rows.current(); rows.advance()) write(*rows.current(), section);
  }
  for (const Section section : {Section::marker, Section::hip, Section::library, Section::hsa}) {
    for (auto rows = calls_.drain(raw(section)); rows.current(); rows.advance()) write({*rows.current()}, section);
  }
  return damaged_;
}

}  // namespace ranksight::rocprof
