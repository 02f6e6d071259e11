#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <utility>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {

// A new file in the run's folder, to which blocks are added. One thread at a time may use it.
class BlockFile {
 public:
  // If another run has the launch's id already, this one gets the next free suffix.
  explicit BlockFile(const Launch& launch);

  // Gives the file the name and folder that it would have had with this launch.
  void move_to(const Launch& launch);

  const std::string& run() const { return run_; }
  const std::string& folder() const { return folder_; }
  std::uint64_t size() const { return size_; }

  // Why the file or the last block could not be made; empty if it could.
  const std::string& failure() const { return failure_; }

  // Mapped, zero after its header, and with its room on the disk taken. Empty on failure.
  std::span<char> add_block(std::uint32_t stream, std::size_t least_size);

  void add_closing_mark();

  // Whether this process is the one of its run that is to tell the user of a failure.
  bool claim_complaint(std::uint64_t rank) const;

 private:
  int claim_name(const Launch& launch);
  bool may_grow_by(std::size_t bytes);

  std::string run_;
  std::string folder_;
  std::string path_;
  std::string failure_;
  int descriptor_ = -1;
  std::pair<dev_t, ino_t> identity_;
  std::uint64_t size_ = 0;
  bool is_closed_ = false;
};

}  // namespace ranksight::probe
