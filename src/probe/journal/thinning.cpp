#include "probe/journal/thinning.hpp"

#include <bit>

#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

constexpr std::uint64_t least_size_to_thin = std::uint64_t{1} << 20U;
constexpr std::uint64_t stretches_in_a_file = 64;
constexpr std::uint64_t blocks_in_a_stretch = 8;

// A stream's last blocks tell what a job that hangs waits for.
constexpr std::uint64_t last_blocks_kept = 2;

// Of the greatest power of two that has a multiple in that time.
int level_between(Nanoseconds begin, Nanoseconds end) {
  return end > begin ? static_cast<int>(std::bit_width(static_cast<std::uint64_t>(begin ^ end))) - 1 : 0;
}

}  // namespace

bool Thinning::is_possible() const { return most_bytes_ >= least_size_to_thin; }

std::size_t Thinning::largest_block() const {
  return std::clamp<std::uint64_t>(std::bit_floor(most_bytes_ / stretches_in_a_file / blocks_in_a_stretch), 4096,
                                   262'144);
}

// Enough is left for any stream to write its sums anew.
bool Thinning::has_room(std::size_t least_size, std::size_t usual_size) const {
  const std::size_t wanted = std::max(least_size, usual_size);
  const bool can_grow = file_.size() + wanted + (is_possible() ? 1 : 0) <= most_bytes_;
  if (!is_possible()) return can_grow;
  std::size_t for_sums = 0;
  for (const auto& [stream, history] : streams_) for_sums = std::max(for_sums, history.size_of_sums);
  return (can_grow || file_.has_unused_room(least_size)) &&
         file_.size() + wanted + 2 * for_sums + most_bytes_ / 16 <= most_bytes_ + file_.unused_bytes();
}

bool Thinning::make_room(std::size_t least_size, std::size_t usual_size) {
  while (!has_room(least_size, usual_size)) {
    if (!is_possible() || least_level_ == all_levels || !file_.is_still_open()) return false;
    ++least_level_;
    for (auto& [stream, history] : streams_) {
      while (thin(stream, history)) {
      }
    }
  }
  return true;
}

void Thinning::note_new_block(std::uint32_t stream, const Room& room, Nanoseconds now) {
  const int passed = written_ == 0 ? all_levels : level_between(latest_, now);
  std::fill_n(stretch_ends_.begin(), passed + 1, written_ + most_bytes_ / stretches_in_a_file);
  const auto level =
      static_cast<int>(std::ranges::count_if(stretch_ends_, [&](auto end) { return end > written_; })) - 1;
  written_ += room.size;
  latest_ = now;

  History& history = streams_[stream];
  if (history.count > 0) {
    Kept& sealed = history.blocks.rbegin()->second;
    sealed.level = std::max(sealed.level, level_between(sealed.begin, now));
    if (sealed.level < least_level_) history.dispensable += sealed.room.size;
  }
  history.blocks.emplace(history.count++, Kept{room, now, level});
  if (history.dispensable >= 4 * std::max(history.size_of_sums, room.size)) thin(stream, history);
}

// The sums are in the file before the blocks that they stand for are given up, so a kill at any time loses nothing.
// A round takes only so many that the sums still find room. Returns whether it has freed any.
bool Thinning::thin(std::uint32_t stream, History& history) {
  std::vector<std::uint64_t> dropped;
  std::uint64_t bytes = 0;
  for (const auto& [nth, block] : history.blocks) {
    if (nth == 0 || block.level >= least_level_ || nth + last_blocks_kept >= history.count) continue;
    if (bytes > most_bytes_ / 32 + 4 * history.size_of_sums) break;
    dropped.push_back(nth);
    bytes += block.room.size;
  }
  if (dropped.empty() || !file_.is_still_open()) return false;
  if (!history.sums) history.sums = std::make_unique<Sums>();
  std::vector<Room> rooms = std::exchange(history.rooms_of_sums, {});
  for (const std::uint64_t nth : dropped) {
    for (; history.first_unread < nth; ++history.first_unread) {
      const Kept& kept = history.blocks[history.first_unread];
      history.blocks[history.first_unread + 1].before =
          history.sums->pass(file_.records_in(kept.room, scratch_), kept.before);
    }
    const Kept block = history.blocks.extract(nth).mapped();
    const Position after = history.sums->add(nth, file_.records_in(block.room, scratch_), block.before);
    if (history.first_unread == nth) history.blocks[++history.first_unread].before = after;
    rooms.push_back(block.room);
  }
  history.dispensable = 0;
  const bool is_written = write_sums(stream, history);
  // If they do not fit, they are written again with fewer holes.
  if (!is_written) std::swap(rooms, history.rooms_of_sums);
  for (const Room& room : rooms) file_.release(room);
  return is_written;
}

bool Thinning::write_sums(std::uint32_t stream, History& history) {
  Payload sums = history.sums->encoded();
  if (std::string_view(sums).size() > most_bytes_ / 64) {
    history.sums->merge_tags();
    sums = history.sums->encoded();
  }
  const Payload with_length{std::string_view(sums)};
  std::string_view rest = with_length;
  history.size_of_sums = rest.size();
  for (std::uint64_t nth = ++history.editions * layout::blocks_of_an_edition; !rest.empty(); ++nth) {
    const std::size_t size =
        std::clamp<std::size_t>(std::bit_ceil(layout::records_offset + rest.size()), 4096, largest_block());
    const bool fits = file_.size() + size < most_bytes_ || file_.has_unused_room(0);
    const Block block = fits ? file_.add_block(stream + layout::of_sums, nth, 0, size) : Block{};
    if (block.bytes.empty()) return false;
    const std::string_view part = rest.substr(0, block.bytes.size() - layout::records_offset);
    block.seal(std::ranges::copy(part, block.bytes.data() + layout::records_offset).out);
    system::unmap(block.bytes);
    history.rooms_of_sums.push_back(block.room);
    rest.remove_prefix(part.size());
  }
  return true;
}

}  // namespace ranksight::probe
