#include "probe/journal/file_stream.hpp"

#include "probe/journal/exclusion.hpp"
#include "probe/journal/file_journal.hpp"
#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

constexpr std::size_t least_block_size = 4096;

}  // namespace

void FileStream::write_last_words(std::string_view payload) {
  if (block_.bytes.empty()) return;
  end += room_for_last_words;
  write_text(layout::Definition::stopped, payload);
  seal();
  drop_from_now_on();
}

void FileStream::drop_from_now_on() {
  next = end = nullptr;
  write_first_ = nullptr;
}

void FileStream::hold(void (*write_first)(Stream&)) {
  if (write_first_) end = held_end_;
  write_first_ = write_first;
  if (write_first_) held_end_ = std::exchange(end, next);
}

void FileStream::seal() {
  if (block_.bytes.empty()) return;
  if (const char* const at = std::atomic_ref(next).load(std::memory_order_acquire)) used_ = at;
  block_.seal(used_);
}

// A block is kept or given up whole, so it should not last long.
std::size_t FileStream::usual_size() {
  constexpr Nanoseconds brief = 250'000'000;
  const Nanoseconds now = since_1970();
  const Nanoseconds lasted = now - std::exchange(refilled_, now);
  if (lasted < brief) usual_size_ *= 2;
  if (lasted > 4 * brief) usual_size_ /= 2;
  return usual_size_ = std::clamp(usual_size_, least_block_size, journal_.largest_block());
}

void FileStream::refill(std::size_t bytes) {
  if (const auto write_first = write_first_) {
    hold(nullptr);
    write_first(*this);
    if (static_cast<std::size_t>(end - next) >= bytes) return;
  }
  const JournalLock lock;
  if (!journal_.is_child()) seal();
  const std::size_t kept_free = number == layout::definitions_stream ? room_for_last_words : 0;
  const Block block =
      waste_.empty() ? journal_.next_block(number, blocks_, layout::records_offset + bytes + kept_free, usual_size())
                     : Block{};
  if (!block_.bytes.empty()) system::unmap(block_.bytes);
  block_ = block;
  if (block.bytes.empty()) {
    waste_.resize(std::max(bytes, least_block_size));
    next = waste_.data();
    end = next + waste_.size();
  } else {
    ++blocks_;
    next = block.bytes.data() + layout::records_offset;
    end = block.bytes.data() + block.bytes.size() - kept_free;
  }
}

}  // namespace ranksight::probe
