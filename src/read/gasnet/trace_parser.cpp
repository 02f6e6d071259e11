#include "read/gasnet/trace_parser.hpp"

#include "read/flaws.hpp"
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

class TraceParser final : public ShardParser {
 public:
  TraceParser(Shared& shared, TraceFile& file) : shared_(shared), file_(file) {}

  void parse(std::string_view text) override {
    start_shard();
    if (text.ends_with('\n')) {
      read_lines(text);
    } else {
      read_unended(text);
    }
    sites_->resolve(transfers_);
  }

  void stitch() override {
    end_turn();
    std::size_t next = 0;
    auto mark = marks_.begin();
    for (const Turn& turn : turns_) {
      if (turn.thread) stitch_turn(turn, next);
      next = turn.end;
      if (turn.ends_in_mark) stitch_mark(*mark++, turn);
    }
    if (unended_) file_.read_unended(*unended_);
    report(damaged_, flaws::damaged_record);
    report(salvaged_, torn_line);
    report(unknown_peers_, flaws::unknown_peer);
    file_.end_shard(line_);
    if (shared_.sorter) shared_.sorter->add(states_, transfers_);
  }

  void deliver() override {
    Reading& reading = shared_.reading;
    if (!shared_.sorter && reading.needs.transfers) reading.consumer.local().add({.transfers = transfers_});
  }

 private:
  // Lines in a row by one thread, up to one that means something for later lines.
  struct Turn {
    Thread* thread = nullptr;
    Extent extent{};
    std::size_t end = 0;  // in transfers_
    bool ends_in_mark = false;
  };

  struct Mark {
    Line line;
    std::uint64_t number;
  };

  struct Flawed {
    std::uint64_t count = 0;
    std::uint64_t first = 0;

    void add(std::uint64_t line) { first = count++ == 0 ? line : first; }
  };

  void start_shard() {
    sites_ = &shared_.sites.local();
    transfers_.clear();
    states_.clear();
    turns_.clear();
    marks_.clear();
    unended_.reset();
    line_ = 0;
  }

  // Flattened, so that the fields of a usual line stay in registers.
  [[gnu::flatten, gnu::hot, gnu::noinline]] void read_lines(std::string_view text) {
    usual_.scan(text);
    for (std::size_t begin = 0; begin < text.size(); ++line_) {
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
    turns_.push_back({turn_.thread, turn_.extent, transfers_.size(), in_mark});
    turn_.extent = {};
  }

  void add_transfer(const Line& line) {
    Transfer& transfer = transfers_.emplace_back();
    transfer.time = transfer.began = line.time;
    transfer.lane = turn_.thread->lane;
    transfer.peer = line.peer;
    transfer.operation = line.operation;
    transfer.type = line.type;
    transfer.internal = line.location.is_internal();
    if (!line.location.file.empty()) sites_->request(transfers_.size() - 1, line.location);
    if (line.operation != Operation::barrier) {
      transfer.bytes = line.amount;
      return;
    }
    transfer.began -= static_cast<Time>(line.amount);
    if (line.type == TransferType::notify_wait) return;
    transfer.collective = Collective::barrier;
    turn_.extent.cover(transfer.began);
  }

  void add_line(const Line& line) {
    if (line.is_event()) {
      if (!has_turn(line.id)) turn_to(line.id);
      turn_.extent.cover(line.time);
    }
    if (line.peer_in_other_team) unknown_peers_.add(line_);
    if (line.kind == LineKind::transfer || line.kind == LineKind::copy) add_transfer(line);
    if (line.kind == LineKind::transfer || line.kind == LineKind::uncounted) return;
    marks_.push_back({line, line_});
    end_turn(true);
  }

  [[gnu::noinline]] void read_unusual(std::string_view text) {
    if (const Line line = parse_line(text); line.kind != LineKind::damaged) {
      add_line(line);
    } else if (const auto rest = shared_.rules == Rules::script ? salvage_line(text) : std::nullopt) {
      add_line(*rest);
      salvaged_.add(line_);
    } else {
      damaged_.add(line_);
    }
  }

  void read_unended(std::string_view text) {
    if (const Line line = parse_line(text); line.is_event() && is_whole(line, text)) {
      add_line(line);
    } else {
      unended_ = line;
    }
  }

  void stitch_turn(const Turn& turn, std::size_t first) {
    Thread& thread = *turn.thread;
    thread.extent.cover(turn.extent);
    for (Transfer& transfer : std::span(transfers_).subspan(first, turn.end - first)) {
      file_.place(transfer, thread);
      if (shared_.sorter && transfer.collective == Collective::barrier) add_state(transfer, thread);
    }
  }

  void add_state(const Transfer& barrier, Thread& thread) {
    const Time before = std::exchange(thread.last_barrier_end, barrier.time);
    const bool only_rounded =
        barrier.began < before && before <= barrier.time && before - barrier.began <= stamp_resolution;
    const FunctionId function = barrier.type == TransferType::wait ? shared_.wait_barrier : shared_.single_barrier;
    states_.push_back({barrier.lane, {only_rounded ? before : barrier.began, barrier.time, function}});
  }

  void stitch_mark(const Mark& mark, const Turn& turn) {
    if (mark.line.kind == LineKind::copy) {
      file_.describe(transfers_[turn.end - 1], *turn.thread, mark.line.text);
    } else {
      file_.read_mark(mark.line, mark.line.is_event() ? turn.thread : nullptr, mark.number);
    }
  }

  void report(Flawed& lines, const Flaw& flaw) {
    if (lines.count > 0) file_.note(flaw, lines.first, lines.count);
    lines = {};
  }

  Shared& shared_;
  TraceFile& file_;
  SiteCache* sites_ = nullptr;  // of the worker that parses
  TextMap<Thread*> threads_;
  UsualLines usual_;
  std::uint64_t line_ = 0;  // within the shard
  Turn turn_;
  ShortText turn_id_;
  std::vector<Turn> turns_;
  std::vector<Mark> marks_;
  std::vector<Transfer> transfers_;
  std::vector<LaneState> states_;
  std::optional<Line> unended_;
  Flawed damaged_;
  Flawed salvaged_;
  Flawed unknown_peers_;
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

std::unique_ptr<ShardParser> make_trace_parser(Shared& shared, TraceFile& file) {
  return std::make_unique<TraceParser>(shared, file);
}

}  // namespace ranksight::gasnet
