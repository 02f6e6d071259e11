#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {

// A block's part of the file.
struct Room {
  std::uint64_t offset = 0;
  std::size_t size = 0;
};

struct Block {
  Room room{};
  std::span<char> bytes{};  // mapped, and zero after its header. Empty if there is none

  // `used` is the end of its records.
  void seal(const char* used) const;
};

// Where a process's file goes.
struct Home {
  // From the environment, which a signal handler must not ask.
  static Home of(Launch launch);

  Launch launch;
  std::string folder;  // absolute; empty for a new one, which the run's id names
  std::string working_folder;
  bool is_plain = false;  // the process has used neither MPI nor timers, and may be one of several beside a rank
  int refusals = 0;       // how often it has got no file. It asks again after more work, and may then take a later name
};

// A new file in the run's folder, to which blocks are added. One thread at a time may use it.
class BlockFile {
 public:
  // If another run has the launch's id already, this one gets the next free suffix.
  explicit BlockFile(const Home& home);

  // Gives the file the name and folder that it would have had there.
  void move_to(const Home& home);

  const std::string& run() const { return run_; }
  const std::string& folder() const { return folder_; }
  std::uint64_t size() const { return size_; }

  // Why the file or the last block could not be made; empty if it could.
  const std::string& failure() const { return failure_; }

  // In a room that was released, if one has `least_size`. Else the file grows by `usual_size`, or as much as it takes.
  Block add_block(std::uint32_t stream, std::uint64_t nth, std::size_t least_size, std::size_t usual_size);

  void release(const Room& room);
  bool has_unused_room(std::size_t least_size) const;
  std::uint64_t unused_bytes() const;

  // Those of a sealed block, in `bytes`.
  std::string_view records_in(const Room& room, std::string& bytes) const;

  void add_closing_mark();

  // Whether this process is the one of its run that is to tell the user of a failure.
  bool claim_complaint(std::uint64_t rank) const;

  std::uint64_t inode() const { return identity_.second; }

  // The descriptor's number may belong to one of the program's own files by now.
  bool is_still_open();

 private:
  int claim_name(const Home& home);
  bool may_grow_by(std::size_t bytes);
  Room grow_by(std::size_t least_size);

  std::string run_;
  std::string folder_;
  std::string path_;
  std::string failure_;
  int descriptor_ = -1;
  std::pair<dev_t, ino_t> identity_;
  std::uint64_t size_ = 0;
  bool is_closed_ = false;
  std::vector<Room> unused_;
};

}  // namespace ranksight::probe
