#include "store/level_builder.hpp"

namespace ranksight {
namespace {

// A tile with fewer steps than these is summed about as fast as it is drawn, or as its lanes are found.
constexpr double busy_steps_per_cell = 3;
constexpr double busy_steps_per_lane = 16;

// Each sweep decodes a block per lane in vain, so it should cover several.
constexpr double swept_steps_per_lane = 8 * block_steps;
constexpr std::size_t least_swept_cells = 4096;
constexpr std::size_t most_swept_cells = 1U << 17U;

}  // namespace

double LevelBuilder::steps_before(Time time) const {
  double steps = 0;
  for (const auto& [lane, clock] : stored_) steps += lane.position_of(clock.local(time));
  return steps;
}

// Of a tile that is kept.
void LevelBuilder::descend(unsigned level, Time begin, double steps_at_begin, double steps_at_end) {
  const Time middle = begin + (Time{tile_cells / 2} << level);
  const double steps_at_middle = steps_before(middle);
  for (const auto& [time, before, after] :
       {std::tuple(begin, steps_at_begin, steps_at_middle), {middle, steps_at_middle, steps_at_end}}) {
    if (level > 0 && after - before > busy_steps_) {
      descend(level - 1, time, before, after);
    } else {
      plan_half_tile(level, time, after - before);
    }
  }
}

void LevelBuilder::plan_half_tile(unsigned level, Time begin, double steps) {
  if (edges_.empty()) edges_.push_back(begin);
  for (Time cell = 1; cell <= Time{tile_cells / 2}; ++cell) edges_.push_back(begin + (cell << level));
  half_tile_levels_.push_back(level);
  planned_steps_ += steps;
  const bool worth_it = planned_steps_ > swept_steps_per_lane * static_cast<double>(lanes_.size());
  if (edges_.size() > (worth_it ? least_swept_cells : most_swept_cells)) sweep_planned();
}

void LevelBuilder::sweep_planned() {
  if (edges_.empty()) return;
  const auto add = [this](std::size_t cell, std::span<const Share> shares) {
    const unsigned level = half_tile_levels_[cell / (tile_cells / 2)];
    const std::uint64_t number = static_cast<std::uint64_t>(edges_[cell]) >> level;
    // Chosen here, so that the loops over shares do not ask.
    if (picture_.colouring.marks) {
      add_cell(level, number, shares, [](Share one, Share other) { return more_marked(one, other); });
    } else {
      add_cell(level, number, shares, [](Share one, Share other) { return longer(one, other); });
    }
  };
  const auto even = [&](std::size_t first, std::size_t last, std::uint32_t value) {
    for (std::size_t cell = first; cell < last; ++cell) {
      const Share whole(value, Int128{edges_[cell + 1] - edges_[cell]} * std::ssize(lanes_));
      add(cell, {&whole, 1});
    }
  };
  sweep_.run(lanes_, edges_, even, add);
  if (lanes_.size() == 1 && planned_steps_ > 0) {
    const StoredLane lane = picture_.index.lane(lanes_.front());
    const BlockRange done = lane.blocks_of(picture_.clocks.of(lane.id()).local({edges_.front(), edges_.back()}));
    if (done.first / release_blocks != done.last / release_blocks) lane.release({0, done.last});
  }
  edges_.clear();
  half_tile_levels_.clear();
  planned_steps_ = 0;
}

// Adds the shares from `middle` on to those of the first half, which lie just before them. Without a branch on the
// data.
template <class Better>
Share LevelBuilder::join(const Half& first, std::size_t middle, Better better) {
  Share* const shares = shares_.data();
  std::uint32_t* const places = places_.data();
  const std::size_t last = share_count_;
  Share best = first.winner;
  // Those of a group of lanes mostly come in the same order.
  std::size_t begin = first.begin;
  std::size_t next = middle;
  const std::size_t most_alike = lanes_.size() > 1 ? std::min(middle - begin, last - next) : 0;
  for (const std::size_t end = begin + most_alike; begin < end && shares[begin].value() == shares[next].value();
       ++begin, ++next) {
    shares[begin].add_time_of(shares[next]);
    best = better(best, shares[begin]);
  }
  for (std::size_t at = begin; at < middle; ++at) places[shares[at].value()] = static_cast<std::uint32_t>(at + 1);
  std::size_t end = middle;
  for (std::size_t at = next; at < last; ++at) {
    const Share share = shares[at];
    const std::size_t place = places[share.value()];
    shares[end] = {share.value(), 0};
    Share& sum = shares[place == 0 ? end : place - 1];
    end += place == 0 ? 1 : 0;
    sum.add_time_of(share);
    best = better(best, sum);
  }
  for (std::size_t at = begin; at < middle; ++at) places[shares[at].value()] = 0;
  share_count_ = end;
  return best;
}

template <class Better>
void LevelBuilder::add_cell(unsigned level, std::uint64_t cell, std::span<const Share> shares, Better better) {
  if (share_count_ + shares.size() > shares_.size()) shares_.resize(2 * (share_count_ + shares.size()));
  Half half{share_count_, shares.front()};
  Share* const kept = &shares_[std::exchange(share_count_, share_count_ + shares.size())];
  for (std::size_t at = 0; at < shares.size(); ++at) half.winner = better(half.winner, kept[at] = shares[at]);
  for (; level <= top_level; ++level, cell /= 2) {
    Level& here = levels_[level];
    here.winners[cell % tile_cells] = half.winner.value();
    here.cell = cell + 1;
    if (cell % 2 == 0) {
      here.first_half = half;
      return;
    }
    if (here.cell % tile_cells == 0) close_tile(level);
    half = {here.first_half.begin, join(here.first_half, half.begin, better)};
  }
}

void LevelBuilder::close_tile(unsigned level) {
  Level& here = levels_[level];
  const std::uint64_t offset = here.tiles.size();
  encode_tile(here.winners, here.tiles);
  here.entries.emplace_back(tile_key(level, (here.cell - 1) / tile_cells),
                            offset * tile_place_unit + here.tiles.size() - offset);
  if (here.tiles.size() >= std::size_t{16} * 1024) write_tiles(here);
}

void LevelBuilder::write_tiles(Level& level) {
  const std::uint64_t offset = out_->append(level.tiles).offset;
  for (const auto& [key, place] : level.entries) directory_.emplace_back(key, offset * tile_place_unit + place);
  level.tiles.clear();
  level.entries.clear();
}

std::uint64_t LevelBuilder::build(std::span<const LaneId> lanes, SpillBuffer& out) {
  lanes_ = lanes;
  stored_.clear();
  for (const LaneId lane : lanes) stored_.emplace_back(picture_.index.lane(lane), picture_.clocks.of(lane));
  out_ = &out;
  share_count_ = 0;
  busy_steps_ = std::max(busy_steps_per_cell * tile_cells, busy_steps_per_lane * static_cast<double>(lanes.size()));
  const auto span_bits = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(picture_.clocks.span())));
  const unsigned root = std::max(span_bits, tile_bits) - tile_bits;
  const double steps = steps_before(time_limit);
  if (steps <= busy_steps_ || root > top_level) return 0;

  descend(root, 0, 0, steps);
  sweep_planned();
  // Above the root the run fills only the start of a tile.
  for (unsigned level = root + 1; level <= std::min(root + tile_bits, top_level); ++level) {
    std::ranges::fill(std::span(levels_[level].winners).subspan(levels_[level].cell), 0);
    close_tile(level);
  }
  for (Level& level : levels_) write_tiles(level);
  for (const auto& [lane, clock] : stored_) {
    if (lanes.size() == 1 || lane.block_count() > summary_fan) lane.release();
  }

  std::ranges::sort(directory_);
  std::string bytes;
  for (const auto& [key, place] : directory_) ByteWriter(bytes).little(std::array{key, place});
  directory_.clear();
  return out.append(bytes).size;
}

}  // namespace ranksight
