#include "read/lane_sorter.hpp"

#include <map>
#include "read/lane_writer.hpp"
#include "read/sharing.hpp"
#include "team/team.hpp"

namespace ranksight {
namespace {

// A lane on its way to another process.
struct Parcel {
  std::vector<State> states;
  std::vector<Transfer> transfers;  // none has a site
  std::map<FunctionId, std::string> names;
  std::vector<std::tuple<Time, Time, AnnotationKind, std::uint64_t, std::string, std::string>> annotations;

  static auto members(auto& self) { return std::tie(self.states, self.transfers, self.names, self.annotations); }
};

}  // namespace

// A state's caller is the latest-starting state that contains it.
class LaneSorter::Nester {
 public:
  Nester(LaneSorter& sorter, LaneId lane)
      : writer_(sorter.reading_, lane),
        states_(sorter.states_.drain(raw(lane))),
        transfers_(sorter.transfers_.drain(raw(lane))) {
    sorter.annotations_.drain(lane, [this](const Annotation& annotation) { writer_.annotate({&annotation, 1}); });
  }

  void run() {
    for (; const State* state = states_.current(); states_.advance()) {
      leave_until(state->begin);
      write_transfers_before(state->begin);
      for (; !open_.empty() && open_.back().end < state->end; open_.pop_back()) {
        writer_.cut(state->begin, open_.back().end);
      }
      writer_.enter(state->begin, state->function);
      open_.push_back({state->begin, state->end});
    }
    leave_until(time_limit + 1);
    write_transfers_before(time_limit + 1);
    writer_.finish();
  }

 private:
  // `next_begin` is when the next state begins.
  void leave_until(Time next_begin) {
    for (; !open_.empty() && open_.back().end <= next_begin; open_.pop_back()) {
      const Window& state = open_.back();
      if (transfers_.current()) write_transfers_within(state, next_begin);
      writer_.leave(state.end);
    }
  }

  // Where one state ends as another begins, a completion belongs to the first and a start to the second.
  void write_transfers_within(const Window& state, Time next_begin) {
    write_transfers_before(state.end);
    const bool takes_starts = state.end < next_begin || state.begin == state.end;
    for (; const Transfer* transfer = transfers_.current(); transfers_.advance()) {
      if (transfer->time > state.end || !(takes_starts || transfer->completes())) break;
      if (is_of_another_call(*transfer, state, next_begin)) break;
      writer_.transfer(*transfer);
    }
  }

  // Of calls that end together, a collective's record belongs to the one that began with it: a caller, or a call of no
  // length that comes next.
  bool is_of_another_call(const Transfer& transfer, const Window& state, Time next_begin) const {
    if (transfer.collective == Collective::none || transfer.began == state.begin) return false;
    const bool ends_with_caller = open_.size() > 1 && open_[open_.size() - 2].end == state.end;
    return (transfer.began < state.begin && ends_with_caller) || transfer.began == next_begin;
  }

  void write_transfers_before(Time time) {
    for (; transfers_.current() && transfers_.current()->time < time; transfers_.advance()) {
      writer_.transfer(*transfers_.current());
    }
  }

  LaneWriter writer_;
  States::Cursor states_;
  Transfers::Cursor transfers_;
  std::vector<Window> open_;
};

LaneSorter::LaneSorter(Reading& reading)
    : reading_(reading),
      states_(reading.workspace, reading.workspace.memory / 4),
      transfers_(reading.workspace, reading.workspace.memory / 8),
      annotations_(reading.workspace, reading.workspace.memory / 8) {}

[[gnu::flatten]] void LaneSorter::add(std::span<const LaneState> states, std::span<const Transfer> transfers) {
  const std::scoped_lock lock(mutex_);
  for (const LaneState& one : states) states_.append(raw(one.lane), one.state);
  if (!reading_.needs.transfers) return;
  for (const Transfer& one : transfers) transfers_.append(raw(one.lane), one);
}

void LaneSorter::annotate(std::span<const LaneAnnotation> annotations) {
  if (!reading_.needs.annotations) return;
  const std::scoped_lock lock(mutex_);
  for (const LaneAnnotation& one : annotations) annotations_.append(one.lane, one.annotation);
}

void LaneSorter::move(std::span<const LaneMove> moves) {
  if (moves.empty()) return;
  annotations_.seal();
  states_.seal();
  transfers_.seal();
  const LaneTable& lanes = reading_.trace.lanes;
  Team& team = team_of(reading_.workspace);
  for (const LaneMove& one : moves) {
    const std::size_t from = lanes[one.from].reader;
    const std::size_t to = lanes[one.to].reader;
    if (from != team.index() && to != team.index()) continue;
    if (from == to) {
      drain(
          one, [&](const State& state) { states_.append(raw(one.to), state); },
          [&](const Transfer& transfer) { transfers_.append(raw(one.to), transfer); },
          [&](const Annotation& annotation) { annotations_.append(one.to, annotation); });
    } else {
      team.pass(
          from, to, [&] { return drained_parcel(one); }, [&](std::string_view bytes) { add_parcel(one.to, bytes); });
    }
  }
}

template <class TakeState, class TakeTransfer, class TakeAnnotation>
void LaneSorter::drain(const LaneMove& move, TakeState take_state, TakeTransfer take_transfer,
                       TakeAnnotation take_annotation) {
  for (auto cursor = states_.drain(raw(move.from)); const State* state = cursor.current(); cursor.advance())
    take_state(State{state->begin + move.shift, state->end + move.shift, state->function, state->level});
  for (auto cursor = transfers_.drain(raw(move.from)); cursor.current(); cursor.advance()) {
    Transfer transfer = *cursor.current();
    transfer.time += move.shift;
    transfer.began += move.shift;
    take_transfer(transfer);
  }
  annotations_.drain(move.from, [&](Annotation annotation) {
    annotation.begin += move.shift;
    annotation.end += move.shift;
    take_annotation(annotation);
  });
}

std::string LaneSorter::drained_parcel(const LaneMove& move) {
  Parcel parcel;
  drain(
      move,
      [&](const State& state) {
        parcel.states.push_back(state);
        parcel.names.try_emplace(state.function, reading_.trace.functions[state.function].name);
      },
      [&](const Transfer& transfer) { parcel.transfers.push_back(transfer); },
      [&](const Annotation& one) {
        parcel.annotations.emplace_back(one.begin, one.end, one.kind, one.id, one.name, one.values);
      });
  return encoded(parcel);
}

void LaneSorter::add_parcel(LaneId lane, std::string_view bytes) {
  Parcel parcel;
  decode(bytes, parcel);
  std::map<FunctionId, FunctionId> ours;
  for (const auto& [theirs, name] : parcel.names) ours[theirs] = reading_.trace.functions.intern(name);
  for (const State& state : parcel.states)
    states_.append(raw(lane), {state.begin, state.end, ours[state.function], state.level});
  for (const Transfer& transfer : parcel.transfers) transfers_.append(raw(lane), transfer);
  for (const auto& [begin, end, kind, id, name, values] : parcel.annotations)
    annotations_.append(lane, {begin, end, kind, id, name, values});
}

void LaneSorter::gather_lanes() {
  Team& team = team_of(reading_.workspace);
  LaneTable& lanes = reading_.trace.lanes;
  lanes.seal();
  pool_extents(reading_);
  const std::span<const LaneId> all = lanes.all();
  std::vector<std::uint64_t> sizes;
  sizes.reserve(all.size());
  for (const LaneId id : all) {
    sizes.push_back(states_.size(raw(id)) * sizeof(State) +
                    (transfers_.size(raw(id)) + annotations_.size(raw(id))) * sizeof(Transfer));
  }
  team.merge_each(sizes, [](std::uint64_t& ours, std::uint64_t theirs) { ours += theirs; });
  const Shares shares = Shares::balanced(team, all.size(), [&](std::size_t number) { return sizes[number]; });

  // In each round a process gets a few megabytes, or one lane.
  constexpr std::uint64_t round_bytes = std::uint64_t{4} << 20U;
  std::vector<std::vector<std::vector<LaneId>>> rounds;  // by process
  std::vector<std::pair<std::size_t, std::uint64_t>> filled(team.size());
  for (std::size_t number = 0; number < all.size(); ++number) {
    lanes.edit(all[number]).reader = shares.owner(number);
    auto& [round, bytes] = filled[shares.owner(number)];
    if (round == rounds.size()) rounds.emplace_back(team.size());
    rounds[round][shares.owner(number)].push_back(all[number]);
    bytes += sizes[number];
    if (bytes > round_bytes) filled[shares.owner(number)] = {round + 1, 0};
  }
  for (const auto& round : rounds) {
    team.exchange([&](std::size_t to) { return given(round[to]); },
                  [&](std::size_t from, std::string_view bytes) {
                    adopt(round[team.index()], static_cast<std::ptrdiff_t>(from - team.index()), bytes);
                  });
  }
}

std::string LaneSorter::given(std::span<const LaneId> lanes) {
  std::string bytes;
  const auto give = [&](auto& rows, LaneId lane) {
    const std::size_t start = bytes.append(sizeof(std::uint64_t), '\0').size();
    rows.give(raw(lane), bytes);
    const std::uint64_t size = bytes.size() - start;
    std::memcpy(&bytes[start - sizeof size], &size, sizeof size);
  };
  for (const LaneId lane : lanes) {
    give(states_, lane);
    give(transfers_, lane);
    give(annotations_, lane);
  }
  return bytes;
}

void LaneSorter::adopt(std::span<const LaneId> lanes, std::ptrdiff_t source, std::string_view bytes) {
  ByteReader in(bytes);
  for (const LaneId lane : lanes) {
    states_.adopt(raw(lane), source, in.bytes(in.little<std::uint64_t>()));
    transfers_.adopt(raw(lane), source, in.bytes(in.little<std::uint64_t>()));
    annotations_.adopt(raw(lane), source, in.bytes(in.little<std::uint64_t>()));
  }
}

void LaneSorter::write_lanes() {
  annotations_.seal();
  states_.seal();
  transfers_.seal();
  reading_.trace.lanes.seal();
  std::vector<LaneId> lanes;
  std::ranges::copy_if(reading_.trace.lanes.all(), std::back_inserter(lanes), [&](LaneId id) {
    return reading_.trace.lanes[id].reader == team_of(reading_.workspace).index();
  });
  const OwnShare noting(reading_);
  reading_.progress.start(lanes.size());
  parallel_for(lanes.size(), [&](std::size_t number) {
    Nester(*this, lanes[number]).run();
    reading_.progress.advance(1);
  });
}

}  // namespace ranksight
