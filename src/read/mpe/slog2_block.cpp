#include "read/mpe/slog2_block.hpp"

namespace ranksight::mpe {

void BlockReader::open(Pointer block) {
  if (block != block_ || read_from_ != block.offset) {
    read_from_ = read_until_ = block.offset;
    end_ = buffer_.data();
  }
  block_ = block;
  next_ = buffer_.data();
}

void BlockReader::expect_end() const {
  if (position() != block_.offset + block_.size) throw Malformed("a block is longer than its content");
}

void BlockReader::refill(std::size_t size) {
  constexpr std::size_t usual_size = std::size_t{256} * 1024;
  const std::uint64_t from = position();
  const std::uint64_t left = from > file_size_ ? 0 : std::min(block_.offset + block_.size, file_size_) - from;
  if (size > left) throw Malformed("a block is shorter than its content");
  const std::size_t wanted = std::min<std::uint64_t>(std::max(size, usual_size), left);
  if (wanted > buffer_.size()) buffer_.resize(wanted);
  const std::size_t got = file_.read_at(from, {buffer_.data(), wanted});
  next_ = buffer_.data();
  end_ = next_ + got;
  read_from_ = from;
  read_until_ = from + got;
  if (got < size) throw Malformed("the file has shrunk");
}

}  // namespace ranksight::mpe
