// The journal, as the code that is built together with it knows it.
#pragma once

#include <deque>
#include <map>

#include "probe/journal/file_stream.hpp"
#include "probe/journal/modules.hpp"
#include "probe/journal/thinning.hpp"

namespace ranksight::probe {

// But for `define_call`, `join` and `place_by_launch`, a signal handler may use it on a thread that is not Busy.
class FileJournal final : public Journal {
 public:
  // Before any other use. Returns the home of a process that has used neither MPI nor timers.
  static const Home& prepare();

  // Null until there is one, and in the child of a rank.
  static FileJournal* current();
  static bool is_in_child_of_rank();

  // With the lock, once `prepare` has run: the current one, or else a new one for a plain process. That gets one only
  // when it has worked for a while, so that the many small helpers of a job leave no files.
  static FileJournal* current_or_plain(Nanoseconds seen_at_work);

  // Null if the calling thread has written nothing so far.
  static FileStream* stream_of_this_thread();

  FileJournal(const Home& home, std::uint64_t most_bytes);

  // For a plain process that turns out to be a rank.
  void join(const Home& home);

  Stream& this_thread() override;
  Stream& samples_of_this_thread();

  void define(layout::Definition kind, std::string_view payload) override;
  std::uint32_t define_call(std::string_view name, const void* return_address) override;
  std::uint32_t define_communicator(std::string_view payload) override;
  std::uint32_t define_call(std::string_view name, const CodePlace& site, std::uint32_t frame, std::uint32_t file);
  std::uint32_t number_of_module(const CodePlace& code);

  // Whether what can be done without is no longer to be defined.
  bool has_many_definitions() const { return is_stopped_ || defined_bytes_ > most_bytes_ / 8; }

  void place(std::string_view run, std::uint64_t rank, std::uint64_t ranks) override;
  void place_by_launch(std::uint64_t rank, std::uint64_t ranks) override;
  void close() override;

  const char* run() const override { return run_.c_str(); }
  const char* folder() const override { return file_.folder().c_str(); }
  Nanoseconds clock_base() const override { return clock_base_; }
  bool is_child() const { return is_child_; }
  bool is_plain() const { return home_.is_plain; }
  bool is_of_first_rank() const { return home_.launch.rank == 0; }
  std::size_t largest_block() const { return thinning_.largest_block(); }

  // With the lock. Empty once the recording has stopped.
  Block next_block(std::uint32_t stream, std::uint64_t nth, std::size_t least_size, std::size_t usual_size);

 private:
  static void leave_to_parent();
  static void release(void* stream);

  void note_home();
  void note_clock();
  void stop(const std::string& why, bool is_disk_failure);
  [[gnu::noinline]] Stream& adopt_stream();

  Home home_;
  BlockFile file_;
  std::string run_;
  std::uint64_t most_bytes_;
  Thinning thinning_{file_, most_bytes_};
  Nanoseconds clock_base_ = 0;
  Nanoseconds opened_ = 0;
  Nanoseconds clock_noted_ = 0;
  bool is_stopped_ = false;
  bool is_child_ = false;

  FileStream definitions_{*this, layout::definitions_stream};
  std::uint64_t defined_bytes_ = 0;
  std::map<std::string, std::uint32_t> modules_;
  std::uint32_t calls_ = 0;
  std::uint32_t communicators_ = 0;

  FileStream main_stream_{*this, layout::main_thread_stream};
  std::deque<FileStream> streams_;
  std::uint32_t threads_ = 1;
  std::vector<FileStream*> spare_streams_;
};

}  // namespace ranksight::probe
