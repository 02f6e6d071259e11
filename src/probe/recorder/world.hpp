#pragma once

#include <mutex>
#include <vector>

#include "probe/journal/journal.hpp"
#include "probe/recorder/library.hpp"

namespace ranksight::probe {

// The process's life in MPI: from MPI_Init or its first session to the end of the last of them.
class World {
 public:
  explicit World(Journal& journal) : journal_(journal) {}

  bool is_open() const { return is_open_.load(std::memory_order_relaxed); }

  // Before either kind of start, so that a job that hangs in it counts as unfinished.
  void announce();

  void open();
  void close();
  void open_session(Session session);
  void close_session(Session session);

  // For a start or an end that went past the wrappers.
  [[gnu::noinline]] void catch_up();

  // Of all its ranks; the caller frees it. None is kept, since a session cannot end while one is.
  MPI_Group group();

 private:
  void update();

  Journal& journal_;
  std::recursive_mutex mutex_;
  std::atomic<bool> is_open_ = false;
  bool is_initialised_ = false;
  bool is_placed_ = false;
  std::vector<Session> sessions_;
};

}  // namespace ranksight::probe
