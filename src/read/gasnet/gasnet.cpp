#include "read/gasnet/gasnet.hpp"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "read/gasnet/scanner.hpp"
#include "read/gasnet/trace_parser.hpp"
#include "read/sharing.hpp"

namespace ranksight::gasnet {
namespace {

constexpr Flaw repeated_thread{"repeated_thread", "thread", "found more than once, and counted each time"};

bool is_telling(std::string_view text) {
  const Line line = parse_line(text);
  if (line.kind != LineKind::header) return line.is_event() || HeapReader::is_title(text);
  Scanner header(line.text);
  return header.take("gasnet") || (header.take("program ") && header.skip_past("starting on"));
}

bool recognises(const Input& input) { return std::ranges::any_of(split(input.head(), '\n'), is_telling); }

void warn_of_missing_nodes(Trace& trace, std::size_t present, Rank nodes, std::string_view job) {
  if (std::cmp_greater_equal(present, nodes)) return;
  trace.diagnostics.add({"missing_ranks", static_cast<std::size_t>(nodes) - present,
                         fmt::format("only have traces for {} out of {} nodes of {}", present, nodes, job)});
}

void note_repeated_threads(const std::vector<Magic>& all_magic, Diagnostics& diagnostics) {
  std::map<std::pair<std::string_view, std::int32_t>, std::size_t> counts;
  for (const Magic& magic : all_magic) {
    if (++counts[{magic.job, magic.thread}] != 2) continue;
    const auto thread = static_cast<std::uint64_t>(magic.thread);
    diagnostics.note(repeated_thread, {thread, 0, fmt::format("thread {} of job {}", thread, magic.job)});
  }
}

// The script sums several jobs.
void count_nodes_of_each_job(const std::vector<Magic>& all_magic, Rank nodes_in_headers, Trace& trace) {
  struct Seen {
    Rank expected = 0;
    std::set<Rank> nodes;
  };
  std::map<std::string_view, Seen> jobs;
  for (const Magic& magic : all_magic) {
    Seen& job = jobs[magic.job];
    job.expected = magic.nodes;
    job.nodes.insert(magic.node);
  }
  for (const auto& [name, job] : jobs) {
    warn_of_missing_nodes(trace, job.nodes.size(), job.expected, fmt::format("job {}", name));
  }
  if (jobs.empty()) warn_of_missing_nodes(trace, trace.lanes.ranks().size(), nodes_in_headers, "the job");
}

// Threads without a magic line come after all others: by node, then by when they first wrote.
Facts number_threads(const std::vector<Magic>& all_magic, LaneTable& lanes) {
  Facts facts;
  std::map<std::string_view, std::int64_t> numbers;
  std::int64_t next = 0;
  for (const Magic& magic : all_magic) {
    numbers[magic.id] = facts.threads[*node_of(magic.id)][magic.id] = magic.thread;
    next = std::max({next, magic.thread + std::int64_t{1}, std::int64_t{magic.threads}});
    facts.titanium = facts.titanium || Scanner(magic.job).take("ti:");
  }
  std::vector<Lane*> order;
  order.reserve(lanes.size());
  for (std::uint32_t index = 0; index < lanes.size(); ++index) order.push_back(&lanes.edit(LaneId{index}));
  std::ranges::sort(order, {}, [](const Lane* lane) { return std::tie(lane->rank, lane->extent.first, lane->name); });
  for (Lane* lane : order) {
    const auto [number, is_new] = numbers.try_emplace(lane->name, next);
    lane->thread = number->second;
    if (is_new) ++next;
  }
  return facts;
}

// What a file tells of the run as a whole.
struct FileFacts {
  std::vector<Magic> magic;
  std::vector<RunSign> signs;
  Rank nodes_in_header = 0;
  bool has_trace = false;

  static auto members(auto& self) { return std::tie(self.magic, self.signs, self.nodes_in_header, self.has_trace); }

  static FileFacts of_all(std::span<const FileFacts> files) {
    FileFacts all;
    for (const FileFacts& file : files) {
      all.magic.insert(all.magic.end(), file.magic.begin(), file.magic.end());
      all.signs.insert(all.signs.end(), file.signs.begin(), file.signs.end());
      all.nodes_in_header = std::max(all.nodes_in_header, file.nodes_in_header);
      all.has_trace = all.has_trace || file.has_trace;
    }
    return all;
  }
};

void read(std::span<const Input> inputs, Reading& reading) { read_with_facts(inputs, reading, Rules::ranksight); }

}  // namespace

constexpr Format format{.name = "gasnet", .recognises = recognises, .read = read, .is_shared_out = true};

Facts read_with_facts(std::span<const Input> inputs, Reading& reading, Rules rules) {
  Trace& trace = reading.trace;
  Shared shared(reading, rules);
  const ReadersShare share = ReadersShare::of_files(reading, inputs);
  const Readers readers = share.readers();
  std::deque<TraceFile> files;
  for (const Input& input : inputs) files.emplace_back(trace, files.size(), input.name(), rules, readers);
  std::vector<FileFacts> of_files(files.size());
  {
    std::optional<OwnShare> noting;
    if (readers.is_alone()) noting.emplace(reading);
    share.for_each_own([&](std::size_t index) {
      read_line_shards(inputs[index], reading, readers, [&] { return make_trace_parser(shared, files[index]); });
    });
    for (const std::uint32_t index : share.own()) {
      TraceFile& file = files[index];
      file.finish();
      of_files[index] = {file.magic(), file.signs(), file.nodes_in_header(), file.has_trace()};
      if (readers.leads()) std::ranges::move(file.take_heaps(), std::back_inserter(trace.heaps));
    }
  }
  if (readers.is_alone()) share.pool_lanes(trace.lanes);
  share.pool(of_files);
  auto [all_magic, signs, nodes_in_headers, has_trace] = FileFacts::of_all(of_files);
  if (!has_trace) trace.timeline = Timeline::none;
  Facts facts = number_threads(all_magic, trace.lanes);
  if (shared.sorter) {
    shared.sorter->write_lanes();
  } else {
    trace.lanes.seal();
  }
  note_repeated_threads(all_magic, trace.diagnostics);
  if (rules == Rules::ranksight) {
    check_run(signs, reading.lost_files, trace);
  } else {
    count_nodes_of_each_job(all_magic, nodes_in_headers, trace);
  }
  return facts;
}

}  // namespace ranksight::gasnet
