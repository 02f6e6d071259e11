#include "read/recording/process.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>

#include "base/text.hpp"
#include "model/limits.hpp"

namespace ranksight::recording {
namespace {

Time valid_time(Int128 time) { return static_cast<Time>(std::clamp<Int128>(time, 0, time_limit)); }

Time read_time(ByteReader& in) { return in.below<Time>(time_limit); }

Time read_offset(ByteReader& in) {
  const auto offset = static_cast<Time>(in.varint());
  if (!is_valid_time(offset)) throw Malformed("a clock's offset is out of range");
  return offset;
}

ThreadTotals read_totals(ByteReader& in, std::size_t calls) {
  constexpr std::uint64_t most_calls = std::uint64_t{1} << 56U;
  ThreadTotals totals{in.varint(), in.varint()};
  while (!in.at_end()) {
    totals.paths.push_back({in.below<std::size_t>(totals.paths.size() + 1), in.below<std::size_t>(calls),
                            in.below<std::uint64_t>(most_calls), read_time(in), read_time(in), in.varint()});
  }
  return totals;
}

std::vector<std::uint64_t> read_peers(ByteReader in) {
  std::vector<std::uint64_t> peers;
  while (!in.at_end()) peers.push_back(in.varint());
  std::ranges::sort(peers);
  peers.erase(std::ranges::unique(peers).begin(), peers.end());
  return peers;
}

}  // namespace

// In one that has no kind of its own, such as making a communicator, each rank waits for all.
Pattern Pattern::of(std::string_view routine) {
  if (contains(routine, "eighbor_")) return {Collective::other, true};
  if (routine.starts_with("MPI_File_")) return {Collective::loose};
  std::string blocking(routine.substr(0, routine.rfind("_init")));
  if (blocking.starts_with("MPI_I")) blocking.erase(4, 1);
  const Collective kind = role_by_name(blocking).collective;
  return {kind == Collective::none ? Collective::all_to_all : kind};
}

void Timebase::add_clock(std::uint64_t tick, Time monotonic) {
  if (points_.empty() || (tick > points_.back().tick && monotonic > points_.back().time))
    points_.push_back({tick, monotonic});
}

void Timebase::seal(Time own_offset) {
  if (points_.empty()) points_.push_back({0, 0});
  if (offsets_.empty()) offsets_.push_back({0, own_offset});
  const auto [first_at, first] = offsets_.front();
  const auto [last_at, last] = offsets_.back();
  constexpr double most_drift = 1e-3;
  const double drift =
      last_at > first_at ? std::clamp(share(Int128{last} - first, last_at - first_at), -most_drift, most_drift) : 0;
  for (Point& point : points_) {
    point.time =
        valid_time(Int128{point.time} + first + std::llround(drift * static_cast<double>(point.time - first_at)));
  }
  // Past the last point, the rate is that of the whole.
  for (std::size_t at = 0; at < points_.size() && points_.size() > 1; ++at) {
    const Point& from = at + 1 < points_.size() ? points_[at] : points_.front();
    const Point& to = points_[std::min(at + 1, points_.size() - 1)];
    points_[at].rate = share(to.time - from.time, to.tick - from.tick);
  }
}

void Timebase::shift(Time by) {
  for (Point& point : points_) point.time = valid_time(Int128{point.time} + by);
}

Time Timebase::time_of(std::uint64_t tick) const {
  const Point& point = *std::prev(std::ranges::upper_bound(points_.begin() + 1, points_.end(), tick, {}, &Point::tick));
  const double passed = point.rate * static_cast<double>(static_cast<std::int64_t>(tick - point.tick));
  return valid_time(Int128{point.time} + static_cast<Time>(std::clamp(passed, -0x1p62, 0x1p62)));
}

Time Timebase::length_of(std::uint64_t ticks) const {
  return static_cast<Time>(std::min(points_.back().rate * static_cast<double>(ticks), 0x1p56));
}

namespace {

// Whoever sends a recording can tell neither which inode it will get here, nor when.
bool is_original(const Input& input, std::uint64_t inode, Time start) {
  constexpr Time most_seconds_apart = 3600;  // a file server has a clock of its own
  struct statx status{};
  if (!input.is_plain() || ::statx(AT_FDCWD, input.path().c_str(), 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
    return false;
  const bool is_as_old = (status.stx_mask & STATX_BTIME) == 0 ||
                         std::abs(status.stx_btime.tv_sec - start / 1'000'000'000) < most_seconds_apart;
  return inode != 0 && status.stx_ino == inode && status.stx_uid == ::geteuid() && is_as_old;
}

}  // namespace

Process::Process(const Input& input, const Workspace& workspace, Diagnostics& diagnostics)
    : file(input, workspace, diagnostics), folder(std::filesystem::path(input.path()).replace_filename(".")) {
  try {
    file.for_each_record(layout::definitions_stream, [this](std::uint8_t tag, ByteReader& in) {
      define(static_cast<layout::Definition>(tag), ByteReader(in.text()));
    });
  } catch (const Malformed&) {
    is_damaged = true;
  }
  clock.seal(own_offset);
  is_made_here = is_original(input, inode, start);
  breaks = pauses;
  for (const auto& [stream, sums] : file.sums()) {
    // The records before a hole may have its first tick.
    for (const Hole& hole : stream < layout::of_samples ? sums.holes : std::span<const Hole>())
      breaks.push_back({hole.begin + 1, hole.end, hole.skipped});
  }
  std::ranges::stable_sort(breaks, {}, &Pause::begin);
}

// A kind from a later release is passed over.
void Process::define(layout::Definition kind, ByteReader in) {
  using Kind = layout::Definition;
  if (kind == Kind::process) {
    host = in.text();
    start = read_time(in);
    own_offset = start - read_time(in);
  } else if (kind == Kind::place) {
    const std::string_view id = in.text();
    rank = in.below<Rank>(std::numeric_limits<Rank>::max());
    ranks = in.varint();
    run = id;
  } else if (kind == Kind::clock) {
    const std::uint64_t tick = in.varint();
    clock.add_clock(tick, read_time(in));
  } else if (kind == Kind::offset) {
    const Time at = read_time(in);
    clock.add_offset(at, read_offset(in));
  } else if (kind == Kind::module) {
    modules.push_back({std::string(in.text()), std::string(in.text())});
  } else if (kind == Kind::call) {
    define_call(in);
  } else if (kind == Kind::communicator) {
    communicators.push_back(
        {in.below<std::size_t>(communicators.size() + 2), std::string(in.text()), std::string(in.text())});
  } else if (kind == Kind::neighbours || kind == Kind::persistent) {
    describe_communicator(kind, in);
  } else if (kind == Kind::totals) {
    const auto stream = in.below<std::uint32_t>(layout::closing_stream);
    totals[stream] = read_totals(in, calls.size());
  } else if (kind == Kind::repair) {
    const std::string text(in.text());
    repairs[text] = in.varint();
  } else if (kind == Kind::unseen) {
    unseen_wildcards.push_back({in.varint(), in.varint(), in.varint() - 1, in.varint()});
  } else if (kind == Kind::unsent) {
    cancelled_sends.push_back({in.varint(), in.varint(), in.varint(), in.varint()});
  } else if (kind == Kind::stopped) {
    why_stopped = in.text();
  } else {
    kind >= Kind::code ? define_inside(kind, in) : define_course(kind, in);
  }
}

void Process::define_call(ByteReader& in) {
  Call call{std::string(in.text()), in.below<std::size_t>(modules.size() + 1), in.varint()};
  if (!in.at_end()) {
    call.frame = in.below<std::size_t>(frames.size());
    call.file = in.below<std::size_t>(files.size() + 1);
  }
  call.is_mpi = !call.is_timer() && call.name.starts_with("MPI_");
  if (call.is_mpi) call.pattern = Pattern::of(call.name);
  calls.push_back(std::move(call));
}

// What it does besides MPI.
void Process::define_inside(layout::Definition kind, ByteReader& in) {
  using Kind = layout::Definition;
  if (kind == Kind::code) spots.push_back({in.below<std::size_t>(modules.size() + 1), in.varint()});
  if (kind == Kind::script) spots.push_back({0, 0, std::string(in.text()), std::string(in.text()), in.varint()});
  if (kind == Kind::frame)
    frames.push_back({in.below<std::size_t>(frames.size()), in.below<std::size_t>(spots.size())});
  if (kind == Kind::file) files.emplace_back(in.text());
  if (kind == Kind::inode) inode = in.varint();
  if (kind == Kind::remark) remarks.emplace_back(in.text());
  if (kind == Kind::cores) {
    const auto stream = in.below<std::uint32_t>(layout::of_samples);
    cores[stream] = in.text();
  }
  if (kind == Kind::origin) {
    origin = in.text();
    is_plain = in.varint() != 0;
  }
}

void Process::describe_communicator(layout::Definition kind, ByteReader& in) {
  const auto number = in.below<std::size_t>(communicators.size() + 1);
  if (number == 0) throw Malformed("the world is described as another communicator");
  CommunicatorDefinition& communicator = communicators[number - 1];
  if (kind == layout::Definition::persistent) {
    communicator.persistent = Pattern::of(in.text());
  } else {
    communicator.sources = read_peers(ByteReader(in.text()));
    communicator.destinations = read_peers(ByteReader(in.text()));
  }
}

// How the run went.
void Process::define_course(layout::Definition kind, ByteReader& in) {
  using Kind = layout::Definition;
  if (kind == Kind::size) file.expect_size(in.varint());
  if (kind == Kind::spawned) is_spawned = true;
  if (kind == Kind::started) started = in.varint();
  if (kind == Kind::mpi_begun || kind == Kind::mpi_ended) {
    has_begun_mpi = true;
    has_ended_mpi = kind == Kind::mpi_ended;
  }
  if (kind == Kind::paused) pauses.push_back({std::max(in.varint(), pauses.empty() ? 0 : pauses.back().begin)});
  if (pauses.empty()) return;
  if (kind == Kind::resumed) pauses.back().end = in.varint();
  while (kind == Kind::skipped && !in.at_end()) pauses.back().skipped.push_back(Skipped::read(in));
}

}  // namespace ranksight::recording
