#pragma once

#include <map>
#include <mutex>

#include "probe/journal/journal.hpp"

namespace ranksight::probe {

// MPI_Pcontrol is local, so other ranks may record what this one leaves out. What it leaves out is counted, so that a
// reader can still tell which calls belong together.
class Pauses {
 public:
  Pauses(Journal& journal, std::atomic<bool>& is_paused) : journal_(journal), is_paused_(is_paused) {}

  bool is_paused() const { return is_paused_.load(std::memory_order_relaxed); }

  [[gnu::noinline]] void pause();
  [[gnu::noinline]] void resume();
  [[gnu::noinline]] void skip(layout::Event kind, std::uint64_t communicator, std::uint64_t peer, std::uint64_t tag);

 private:
  void write_counts();

  Journal& journal_;
  std::mutex mutex_;
  std::atomic<bool>& is_paused_;
  std::map<std::array<std::uint64_t, 4>, std::uint64_t> counts_;
};

}  // namespace ranksight::probe
