#include "read/gasnet/trace_parser.hpp"

#include "read/flaws.hpp"
#include "read/gasnet/shard.hpp"
#include "read/gasnet/usual_line.hpp"

namespace ranksight::gasnet {
namespace {

constexpr Flaw torn_line{"torn_line", "torn line", "counted by the first number after the colon, which may be wrong"};

// A line's time has whole microseconds, but a barrier's length has nanoseconds.
constexpr Time stamp_resolution = 1000;

FunctionId barrier_function(Trace& trace, std::string_view name) {
  const FunctionId id = trace.functions.intern(name);
  trace.functions.edit(id).role.category = Category::synchronisation;
  trace.functions.edit(id).role.collective = Collective::none;
  return id;
}

// Whether an event's line shows that it has lost nothing of value, although its newline is missing.
bool is_whole(const Line& line, std::string_view text) {
  text = trimmed(text);
  if (line.kind == LineKind::enter_region || line.kind == LineKind::leave_region) return true;
  if (line.kind == LineKind::magic) return text.ends_with('>');
  if (line.kind == LineKind::copy) return text.ends_with(')');
  if (line.kind != LineKind::transfer) return text.ends_with("us");
  return line.operation == Operation::barrier || line.peer != no_rank || line.peer_in_other_team;
}

class TraceParser final : public SharedShardParser {
 public:
  TraceParser(Shared& shared, TraceFile& file) : shared_(shared), file_(file) {}

  void parse(std::string_view text) override {
    sites_ = &shared_.sites.local();
    shard_.clear();
    unended_.reset();
    is_counted_here_ = file_.readers().leads();
    if (text.ends_with('\n')) {
      read_lines(text);
    } else {
      read_unended(text);
    }
    end_turn();
    sites_->resolve(shard_.transfers);
  }

  // Without a timeline, transfers count where they are parsed.
  void write_parts(std::span<std::string> parts) override {
    is_counted_here_ = true;
    shard_.write_parts(parts, file_, shared_.reading.trace.sites, shared_.sorter.has_value());
  }

  void adopt(std::string_view part) override {
    is_counted_here_ = false;
    shard_.adopt(part, file_, shared_.reading.trace.sites);
  }

  void stitch() override {
    states_.clear();
    std::size_t next = 0;
    std::size_t kept = 0;
    auto mark = shard_.marks.begin();
    for (const Turn& turn : shard_.turns) {
      const std::span<Transfer> own = stitch_turn(turn, std::exchange(next, turn.end), kept);
      kept += own.size();
      if (turn.ends_in_mark) stitch_mark(*mark++, turn, own);
    }
    shard_.transfers.resize(kept);
    if (unended_) file_.read_unended(*unended_);
    const auto& [lines, damaged, salvaged, unknown_peers] = shard_.counts;
    report(damaged, flaws::damaged_record);
    report(salvaged, torn_line);
    report(unknown_peers, flaws::unknown_peer);
    file_.end_shard(lines);
    if (shared_.sorter) shared_.sorter->add(states_, shard_.transfers);
  }

  void deliver() override {
    Reading& reading = shared_.reading;
    if (!shared_.sorter && reading.needs.transfers) reading.consumer.local().add({.transfers = shard_.transfers});
  }

 private:
  using Turn = Shard::Turn;

  // Flattened, so that the fields of a usual line stay in registers.
  [[gnu::flatten, gnu::hot, gnu::noinline]] void read_lines(std::string_view text) {
    usual_.scan(text);
    for (std::size_t begin = 0; begin < text.size(); ++shard_.counts.lines) {
      const std::size_t end = usual_.end_of_line(begin);
      if (Line line; usual_.parse(begin, end, line) && (has_turn(line.id) || turn_to(line.id))) [[likely]] {
        turn_.extent.cover(line.time);
        if (line.kind == LineKind::transfer) add_transfer(line);
      } else {
        read_unusual(text.substr(begin, end - begin));
      }
      begin = end + 1;
    }
  }

  bool has_turn(std::string_view id) const {
    return !id.empty() && id.size() <= ShortText::longest && ShortText(id) == turn_id_;
  }

  // False if `id` is not valid.
  [[gnu::noinline]] bool turn_to(std::string_view id) {
    Thread* const* known = threads_.find(id);
    if (known == nullptr && !node_of(id)) return false;
    end_turn();
    turn_.thread = known ? *known : threads_.get(id, [&] { return &file_.thread(id); });
    turn_id_ = id.size() <= ShortText::longest ? ShortText(id) : ShortText();
    return true;
  }

  void end_turn(bool in_mark = false) {
    shard_.turns.push_back({turn_.thread, turn_.extent, shard_.transfers.size(), in_mark});
    turn_.extent = {};
  }

  void add_transfer(const Line& line) {
    Transfer& transfer = shard_.transfers.emplace_back();
    transfer.time = transfer.began = line.time;
    transfer.lane = turn_.thread->lane;
    transfer.peer = line.peer;
    transfer.operation = line.operation;
    transfer.type = line.type;
    transfer.internal = line.location.is_internal();
    if (!line.location.file.empty()) sites_->request(shard_.transfers.size() - 1, line.location);
    if (line.operation != Operation::barrier) {
      transfer.bytes = line.amount;
      return;
    }
    transfer.began -= static_cast<Time>(line.amount);
    if (line.type == TransferType::notify_wait) return;
    transfer.collective = Collective::barrier;
    turn_.extent.cover(transfer.began);
  }

  void add_line(const Line& line, std::string_view text) {
    if (line.is_event()) {
      if (!has_turn(line.id)) turn_to(line.id);
      turn_.extent.cover(line.time);
    }
    if (line.peer_in_other_team) shard_.counts.unknown_peers.add(shard_.counts.lines);
    if (line.kind == LineKind::transfer || line.kind == LineKind::copy) add_transfer(line);
    if (line.kind == LineKind::transfer || line.kind == LineKind::uncounted) return;
    shard_.marks.push_back({line, text, shard_.counts.lines});
    end_turn(true);
  }

  [[gnu::noinline]] void read_unusual(std::string_view text) {
    if (const Line line = parse_line(text); line.kind != LineKind::damaged) {
      add_line(line, text);
    } else if (const auto rest = shared_.rules == Rules::script ? salvage_line(text) : std::nullopt) {
      add_line(*rest, text);
      shard_.counts.salvaged.add(shard_.counts.lines);
    } else {
      shard_.counts.damaged.add(shard_.counts.lines);
    }
  }

  void read_unended(std::string_view text) {
    if (const Line line = parse_line(text); line.is_event() && is_whole(line, text)) {
      add_line(line, text);
    } else {
      unended_ = line;
    }
  }

  // Returns those of its transfers that this process keeps, which it moves from `first` to `place`.
  std::span<Transfer> stitch_turn(const Turn& turn, std::size_t first, std::size_t place) {
    if (!turn.thread) return {};
    Thread& thread = *turn.thread;
    file_.meet(thread);
    thread.extent.cover(turn.extent);
    if (shared_.sorter ? !file_.readers().is_own(thread.reader) : !is_counted_here_) return {};
    const std::span<Transfer> own = std::span(shard_.transfers).subspan(place, turn.end - first);
    if (place != first) std::ranges::copy(std::span(shard_.transfers).subspan(first, own.size()), own.begin());
    for (Transfer& transfer : own) {
      file_.place(transfer, thread);
      if (shared_.sorter && transfer.collective == Collective::barrier) add_state(transfer, thread);
    }
    return own;
  }

  void add_state(const Transfer& barrier, Thread& thread) {
    const Time before = std::exchange(thread.last_barrier_end, barrier.time);
    const bool only_rounded =
        barrier.began < before && before <= barrier.time && before - barrier.began <= stamp_resolution;
    const FunctionId function = barrier.type == TransferType::wait ? shared_.wait_barrier : shared_.single_barrier;
    states_.push_back({barrier.lane, {only_rounded ? before : barrier.began, barrier.time, function}});
  }

  void stitch_mark(const Shard::Mark& mark, const Turn& turn, std::span<Transfer> own) {
    if (mark.line.kind == LineKind::copy) {
      file_.describe(own.empty() ? nullptr : &own.back(), *turn.thread, mark.line.text);
    } else {
      file_.read_mark(mark.line, mark.line.is_event() ? turn.thread : nullptr, mark.number);
    }
  }

  void report(const Shard::Flawed& lines, const Flaw& flaw) {
    if (lines.count > 0) file_.note(flaw, lines.first, lines.count);
  }

  Shared& shared_;
  TraceFile& file_;
  SiteCache* sites_ = nullptr;  // of the worker that parses
  TextMap<Thread*> threads_;
  UsualLines usual_;

  Turn turn_;
  ShortText turn_id_;
  Shard shard_;
  bool is_counted_here_ = true;
  std::vector<LaneState> states_;
  std::optional<Line> unended_;
};

}  // namespace

Shared::Shared(Reading& its_reading, Rules its_rules)
    : reading(its_reading),
      rules(its_rules),
      wait_barrier(barrier_function(reading.trace, "BARRIER_WAIT")),
      single_barrier(barrier_function(reading.trace, "BARRIER")),
      sites([this] { return std::make_unique<SiteCache>(reading.trace.sites); }) {
  if (reading.needs.timeline) sorter.emplace(reading);
}

std::unique_ptr<SharedShardParser> make_trace_parser(Shared& shared, TraceFile& file) {
  return std::make_unique<TraceParser>(shared, file);
}

}  // namespace ranksight::gasnet
