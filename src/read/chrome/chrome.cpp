#include "read/chrome/chrome.hpp"

#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/unrecorded.hpp"
#include "read/chrome/boundaries.hpp"
#include "read/chrome/document.hpp"
#include "read/chrome/file_names.hpp"
#include "read/chrome/ranks.hpp"
#include "read/chrome/runs.hpp"
#include "read/sharing.hpp"

namespace ranksight::chrome {
namespace {

constexpr Flaw of_tensors{no_workers_code, "",
                          "this is Horovod's timeline of tensors, which does not show what the ranks compute; for a "
                          "verdict, trace each rank with the framework's own profiler"};

// Other data has a key "ph" too, but not with a letter for its value and a time or a process beside it.
bool has_event(std::string_view text) {
  constexpr std::string_view key = "\"ph\"";
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos || next_visible(text, at + key.size()) != ':') return false;
  const std::string_view value = trimmed(text.substr(text.find(':', at) + 1));
  return value.size() > 2 && value[0] == '"' && value[2] == '"' &&
         (contains(text, "\"ts\"") || contains(text, "\"pid\""));
}

bool is_empty_array(std::string_view head) {
  const std::string_view text = trimmed(without_byte_order_mark(head));
  return head.size() < Input::head_size && text.starts_with('[') && trimmed(text.substr(1)) == "]";
}

// The first release wrote no marker, but always began alike.
bool is_own_export(std::string_view head) {
  if (head.starts_with(R"({"ranksightExport":)")) return true;
  std::string start(head.substr(0, 160));
  std::erase_if(start, is_digit);
  return start.starts_with(R"({"displayTimeUnit":"ns","traceEvents":[)"
                           "\n"
                           R"({"pid":,"tid":,"ph":"M","name":"process_name","args":{"name":"rank "}})");
}

void pair_marks(std::span<const FileSummary> files, Pairs& pairs) {
  Time last = -time_limit;
  std::vector<std::pair<const FileSummary*, LaneId>> lanes;
  for (const FileSummary& file : files) {
    if (const Extent extent = file.extent(); !extent.empty()) last = std::max(last, extent.last + file.late_shift);
    for (const auto& [ids, thread] : file.threads) {
      if (thread.lane) lanes.emplace_back(&file, *thread.lane);
    }
  }
  pairs.seal();
  parallel_for(lanes.size(), [&](std::size_t index) {
    const auto [file, lane] = lanes[index];
    pairs.pair_calls(lane, last - file->late_shift, file->place);
  });
  parallel_for(files.size(), [&](std::size_t index) { pairs.pair_spans(index, last - files[index].late_shift); });
}

void pool_files(const ReadersShare& share, std::vector<FileSummary>& files, LaneTable& lanes) {
  const std::vector<std::uint32_t> shifts = share.pool_lanes(lanes);
  share.pool(files);
  for (FileSummary& file : files) {
    for (auto& [ids, thread] : file.threads) {
      if (thread.lane) thread.lane = LaneId{raw(*thread.lane) + shifts[thread.reader]};
    }
  }
}

std::vector<FileSummary> read_files(std::span<const Input> inputs, Reading& reading, LaneSorter& sorter) {
  Pairs pairs(reading, sorter);
  PerWorker<EventParser> parsers([&] { return std::make_unique<EventParser>(reading.needs); });
  std::vector<FileSummary> files(inputs.size());
  const ReadersShare share = ReadersShare::of_files(reading, inputs);
  const OwnShare noting(reading);
  share.for_each_own([&](std::size_t index) {
    files[index].place = {index, 0, inputs[index].name()};
    TraceFile file(reading, share.readers(), sorter, pairs, files[index]);
    read_document(inputs[index], reading, parsers, file);
  });
  for (const FileSummary& file : files) {
    for (const auto& [function, work] : file.gpu_work) {
      GpuWork& known = reading.trace.functions.edit(function).gpu_work;
      known = std::max(known, work);
    }
    for (const FunctionId kernel : file.collective_kernels) {
      Role& role = reading.trace.functions.edit(kernel).role;
      if (!is_cooperation(role.category)) role = {Category::communication, Collective::loose};
    }
  }
  pool_files(share, files, reading.trace.lanes);
  pair_marks(files, pairs);
  return files;
}

void write_run(std::span<FileSummary> files, LaneSorter& sorter, Reading& reading) {
  warn_of_missing_ranks(files, reading.lost_files, reading.trace.diagnostics);
  join_cycles(files);
  if (std::ranges::any_of(files, &FileSummary::has_tensors)) reading.trace.diagnostics.note(of_tensors);
  LaneTable& lanes = reading.trace.lanes;
  sorter.move(describe_lanes(files, lanes));
  lanes.seal();
  sorter.add({}, pauses_between_cycles(files, lanes));
  sorter.write_lanes();
}

// Reads all the files, since only their events tell their runs. Nothing is written unless they are of one.
RunChoice write_if_one_run(std::span<const Input> inputs, Reading& reading) {
  LaneSorter sorter(reading);
  std::vector<FileSummary> files = read_files(inputs, reading, sorter);
  RunChoice choice = choose_last_run(files);
  if (choice.warnings.empty()) write_run(files, sorter, reading);
  return choice;
}

template <class Table>
void make_empty(Table& table) {
  std::destroy_at(&table);
  std::construct_at(&table);
}

}  // namespace

bool recognises(const Input& input) {
  const std::string_view head = trimmed(without_byte_order_mark(input.head()));
  if (is_empty_array(input.head())) return true;
  if (!head.starts_with('{') && !head.starts_with('[')) return false;
  Envelope envelope;
  std::string_view rest = head;
  Envelope::Stop stop = envelope.skip(rest);
  if (stop == Envelope::Stop::trace_events) return true;
  if (stop == Envelope::Stop::none) return envelope.is_open() && envelope.header().has_trace_keys;
  if (stop == Envelope::Stop::bare_array) {
    if (next_visible(rest, 0) != '{') return false;
    stop = envelope.skip(rest);
  }
  return stop == Envelope::Stop::lone_event && has_event(head);
}

Standing standing(const Input& input) {
  if (is_empty_array(input.head())) return Standing::blank;
  return is_own_export(input.head()) ? Standing::own_export : Standing::trace;
}

std::string owner_in_name(const Input& input) {
  const std::optional<Rank> rank = rank_in_name(input.path());
  if (!rank) return {};
  const std::shared_ptr<ByteStream> stream = input.stream();
  std::string_view head = stream->peek(Input::head_size);
  Envelope envelope;
  envelope.skip(head);
  return envelope.header().rank ? "" : std::to_string(*rank);
}

void read(std::span<const Input> inputs, Reading& reading) {
  Trace& trace = reading.trace;
  Diagnostics earlier;
  earlier.merge(trace.diagnostics);
  const RunChoice choice = write_if_one_run(inputs, reading);
  if (choice.warnings.empty()) return;

  std::vector<Input> chosen;
  std::uint64_t bytes = 0;
  for (const std::size_t at : choice.files) {
    if (inputs[at].is_pipe()) {
      throw Error(
          inputs[at].name() +
          ": not all of the other files are of its run, and a pipe cannot be read again. Name only those that are.");
    }
    bytes += chosen.emplace_back(inputs[at]).stored_size();
  }
  make_empty(trace.lanes);
  make_empty(trace.functions);
  trace.diagnostics.clear();
  trace.diagnostics.merge(earlier);
  for (const Warning& warning : choice.warnings) trace.diagnostics.add(warning);
  reading.progress.start(bytes);
  LaneSorter sorter(reading);
  std::vector<FileSummary> files = read_files(chosen, reading, sorter);
  write_run(files, sorter, reading);
}

}  // namespace ranksight::chrome
