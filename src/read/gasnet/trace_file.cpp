#include "read/gasnet/trace_file.hpp"

#include <fmt/format.h>

#include <set>

#include "read/flaws.hpp"
#include "read/gasnet/scanner.hpp"
#include "read/gasnet/titanium.hpp"

namespace ranksight::gasnet {
namespace {

constexpr Flaw mask_without_lines{"no_source_lines", "file",
                                  "traced without N in GASNET_TRACEMASK, so source lines may be missing"};

// "WORDS N of COUNT", somewhere ahead.
bool read_one_of(Scanner& scanner, std::string_view words, std::int32_t& number, std::int32_t& count) {
  if (!scanner.skip_past(words)) return false;
  number = scanner.integer<std::int32_t>().value_or(-1);
  count = scanner.take("of") ? scanner.integer<std::int32_t>().value_or(-1) : -1;
  return number >= 0 && count >= 0;
}

}  // namespace

TraceFile::TraceFile(Trace& trace, std::size_t number, std::string name, Rules rules, const Readers& readers)
    : trace_(trace), number_(number), name_(std::move(name)), rules_(rules), readers_(readers), heaps_(trace.sites) {}

Thread& TraceFile::thread(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = threads_.try_emplace(std::string(id));
  if (is_new) {
    const Rank node = *node_of(id);
    const LaneId lane = trace_.lanes.add({.rank = node, .name = entry->first, .tiebreak = number_});
    entry->second = {entry->first, lane, &nodes_[node]};
  }
  return entry->second;
}

void TraceFile::read_mark(const Line& line, Thread* thread, std::uint64_t number) {
  if (thread == nullptr) {
    if (line.kind == LineKind::header) {
      read_header(line, number);
    } else if (heaps_.add_line(line.text) == HeapReader::Outcome::damaged) {
      note(flaws::damaged_record, number);
    }
  } else if (line.kind == LineKind::magic) {
    read_magic(line.text, *thread, number);
  } else if (line.kind == LineKind::copy_note) {
    thread->notes.at(thread->in_region ? 1 : 0) = line.text;
  } else {
    thread->in_region = line.kind == LineKind::enter_region;
  }
}

void TraceFile::read_header(const Line& line, std::uint64_t number) {
  has_header_ = true;
  heaps_.end_report();
  Scanner scanner(line.text);
  if (scanner.take("program ") && scanner.skip_past("starting on ")) {
    has_magic_since_header_ = false;
    const std::scoped_lock lock(mutex_);
    nodes_[*node_of(line.id)].host = scanner.word();
    const std::int64_t second = scanner.take("at:") ? second_of_date(scanner.rest()) : 0;
    signs_.push_back({.kind = RunSign::Kind::start,
                      .file = name_,
                      .node = *node_of(line.id),
                      .second = second,
                      .process = std::string(trimmed(line.text))});
  } else if (scanner.take("gasnet_tracemask:")) {
    const std::string_view mask = scanner.word();
    if (!mask.empty() && !holds(mask, "n") && !std::exchange(lacks_lines_, true)) note(mask_without_lines, number);
  } else if (scanner.take("gex_system_queryjobsize():") || scanner.take("gasnet_nodes():")) {
    const Rank nodes = parse_integer<Rank>(scanner.rest()).value_or(0);
    if (nodes_in_header_ == 0) nodes_in_header_ = nodes;
    signs_.push_back({RunSign::Kind::size, name_, *node_of(line.id), nodes});
  }
}

void TraceFile::read_magic(std::string_view text, Thread& thread, std::uint64_t number) {
  thread.node->started = has_magic_since_header_ = true;
  Magic magic{std::string(thread.id)};
  Scanner scanner(text);
  const bool numbered = read_one_of(scanner, "i am thread", magic.thread, magic.threads) &&
                        read_one_of(scanner, "on node", magic.node, magic.nodes);
  const auto job = numbered && scanner.skip_past("in job <") ? scanner.skip_past(">") : std::nullopt;
  if (!job) {
    note(flaws::damaged_record, number);
    return;
  }
  magic.job = *job;
  signs_.push_back({RunSign::Kind::job, name_, magic.node, magic.nodes, magic.job});
  magic_.push_back(std::move(magic));
}

void TraceFile::place_unlocated(Transfer& transfer, const Thread& thread) {
  const bool started = thread.node->started || (rules_ == Rules::script && has_magic_since_header_);
  SiteId& site = started ? unknown_site_ : startup_site_;
  if (site == SiteId::none) site = trace_.sites.intern(started ? Location::unknown_file : Location::startup_file, 0);
  transfer.site = site;
  transfer.internal = !started;
  if (!started) ++startup_events_;
}

void TraceFile::describe(Transfer* copy, Thread& thread, std::string_view description) {
  std::string& waiting_note = thread.notes.at(thread.in_region ? 1 : 0);
  if (copy) {
    copy_key_.assign(std::to_string(raw(copy->site)))
        .append("\n")
        .append(description)
        .append("\n")
        .append(waiting_note);
    copy->site = copy_sites_.get(copy_key_, [&] {
      const Site& site = trace_.sites[copy->site];
      return trace_.sites.intern(site.file, site.line, copy_detail(description, waiting_note));
    });
  }
  waiting_note.clear();
}

void TraceFile::read_unended(const Line& line) {
  if (line.kind == LineKind::header) {
    is_cut_ = threads_.empty();  // else it is the footer, which repeats what is known
  } else if (line.kind != LineKind::foreign || !trimmed(line.text).empty()) {
    is_cut_ = line.kind != LineKind::foreign || heaps_.add_line(line.text) != HeapReader::Outcome::read;
  }
}

void TraceFile::note(const Flaw& flaw, std::uint64_t line, std::uint64_t count) {
  const std::uint64_t number = lines_before_ + line + 1;
  trace_.diagnostics.note(flaw, {number_, number, fmt::format("{}:{}", name_, number)}, count);
}

void TraceFile::finish() {
  std::set<Rank> with_events;
  for (const auto& [id, thread] : threads_) {
    with_events.insert(*node_of(id));
    trace_.lanes.cover(thread.lane, thread.extent);
    trace_.lanes.edit(thread.lane).host = thread.node->host;
  }
  for (RunSign& sign : signs_) sign.has_events = with_events.contains(sign.node);
  for (const auto& [node, nodes] : heaps_.places()) signs_.push_back({RunSign::Kind::heap, name_, node, nodes});
  if (is_cut_ || heaps_.is_unfinished()) note(flaws::cut_file, 0);
  if (magic_.empty()) trace_.diagnostics.note(taken_for_startup, {number_, 0, name_}, readers_.sum(startup_events_));
}

}  // namespace ranksight::gasnet
