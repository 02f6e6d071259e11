// Keeps a file within its size by turning blocks into sums.
//
// A stretch of detail begins whenever the date, in nanoseconds, is a multiple of some power of two. That power rises as
// the run goes on, so the stretches stay spread over all of it. The ranks thus keep the same times without a word
// between them: one that has to keep fewer keeps some of the others'.
#pragma once

#include <memory>

#include "probe/journal/block_file.hpp"
#include "probe/journal/sums.hpp"

namespace ranksight::probe {

// With the journal's lock. Times are since 1970.
class Thinning {
 public:
  Thinning(BlockFile& file, std::uint64_t most_bytes) : file_(file), most_bytes_(most_bytes) {}

  std::size_t largest_block() const;

  // Makes sure that a block of that size can be added. False if the file is full for good.
  bool make_room(std::size_t least_size, std::size_t usual_size);

  // The stream's block before it is sealed.
  void note_new_block(std::uint32_t stream, const Room& room, Nanoseconds now);

 private:
  static constexpr int all_levels = 64;

  struct Kept {
    Room room;
    Nanoseconds begin;
    int level;  // the highest power of two whose stretches it has a part in
    Position before{};
  };

  struct History {
    std::map<std::uint64_t, Kept> blocks;
    std::uint64_t count = 0;
    std::uint64_t first_unread = 0;  // the blocks up to this one know the position before them
    std::uint64_t dispensable = 0;   // bytes that have become so since the sums were written
    std::unique_ptr<Sums> sums;
    std::uint64_t editions = 0;
    std::vector<Room> rooms_of_sums;
    std::size_t size_of_sums = 0;
  };

  bool is_possible() const;
  bool has_room(std::size_t least_size, std::size_t usual_size) const;
  bool thin(std::uint32_t stream, History& history);
  bool write_sums(std::uint32_t stream, History& history);

  BlockFile& file_;
  std::uint64_t most_bytes_;
  std::map<std::uint32_t, History> streams_;
  int least_level_ = 0;  // of the blocks that are kept
  std::uint64_t written_ = 0;
  Nanoseconds latest_ = 0;
  std::array<std::uint64_t, all_levels + 1> stretch_ends_{};  // by level, in bytes written
  std::string scratch_;
};

}  // namespace ranksight::probe
