#include "probe/journal/journal.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "probe/journal/block_file.hpp"
#include "probe/journal/modules.hpp"

namespace ranksight::probe {
namespace {

using layout::Definition;

constexpr std::size_t first_block_size = 4096;
constexpr std::size_t largest_block_size = std::size_t{256} * 1024;
constexpr std::size_t room_for_last_words = 160;  // kept free among the definitions, to say why they end
constexpr Nanoseconds clock_record_interval = 100'000'000;

class FileJournal;

class FileStream final : public Stream {
 public:
  FileStream(FileJournal& journal, std::uint32_t stream) : journal_(journal) { number = stream; }

  // Without taking a new block.
  void write_last_words(std::string_view payload) {
    if (block_.empty()) return;
    end += room_for_last_words;
    write_text(Definition::stopped, payload);
    seal();
    drop_from_now_on();
  }

  void drop_from_now_on() {
    next = end = nullptr;
    write_first_ = nullptr;
  }

  // A stream that seems full sends its next writer to `refill`.
  void hold(void (*write_first)(Stream&)) override {
    if (write_first_) end = held_end_;
    write_first_ = write_first;
    if (write_first_) held_end_ = std::exchange(end, next);
  }

  // With the journal's lock. The stream's own thread may go on writing meanwhile.
  void seal() {
    if (block_.empty()) return;
    if (const char* const at = std::atomic_ref(next).load(std::memory_order_acquire)) used_ = at;
    const auto& header = *reinterpret_cast<const layout::BlockHeader*>(block_.data());
    std::atomic_ref(*reinterpret_cast<layout::Seal*>(block_.data() + sizeof header))
        .store(layout::seal_of(header, blocks_ - 1, {block_.data() + layout::records_offset, used_}));
  }

 private:
  void refill(std::size_t bytes) override;

  FileJournal& journal_;
  std::span<char> block_;
  const char* used_ = nullptr;  // the end of its records when it was last sealed
  std::uint64_t blocks_ = 0;
  std::vector<char> waste_;
  void (*write_first_)(Stream&) = nullptr;
  char* held_end_ = nullptr;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local FileStream* thread_stream = nullptr;
constinit FileJournal* opened_journal = nullptr;

class FileJournal final : public Journal {
 public:
  FileJournal() : launch_(Launch::of_this_process()), file_(launch_), run_(file_.run()) {
    opened_journal = this;
    choose_clock();
    ::pthread_key_create(&thread_key_,
                         [](void* stream) { opened_journal->release(*static_cast<FileStream*>(stream)); });
    ::pthread_atfork(nullptr, nullptr, [] { opened_journal->leave_to_parent(); });
    if (const std::string most = setting("RANKSIGHT_MAX_BYTES"); !most.empty())
      most_bytes_ = std::strtoull(most.c_str(), nullptr, 10);
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    const auto [date, start] = Instant::dated();
    clock_base_ = static_cast<Nanoseconds>(date) - start;
    FileJournal::define(Definition::process, Payload(std::string_view(host.data()), date, start));
    FileJournal::place(file_.run(), launch_.rank, launch_.ranks);
    // A first measure of the counter's rate, in case the process is killed before the next.
    while (has_cycle_counter && gauges.monotonic() < clock_noted_ + 50'000) {
    }
    note_clock();
  }

  Stream& this_thread() override { return thread_stream ? *thread_stream : adopt_stream(); }

  void define(Definition kind, std::string_view payload) override {
    const std::scoped_lock lock(*mutex_);
    // These describe events, and have no bound.
    if (is_stopped_ &&
        (kind == Definition::communicator || kind == Definition::paused || kind == Definition::skipped ||
         kind == Definition::resumed || kind == Definition::neighbours || kind == Definition::persistent))
      return;
    definitions_.write_text(kind, payload);
    if (kind == Definition::mpi_ended) define(Definition::size, Payload(file_.size()));
  }

  std::uint32_t define_call(std::string_view name, const void* return_address) override {
    const CodePlace code = CodePlace::of(return_address);
    const std::scoped_lock lock(*mutex_);
    std::uint32_t module = 0;
    if (!code.path.empty()) {
      const auto [entry, is_new] = modules_.try_emplace(code.path, modules_.size() + 1);
      if (is_new) define(Definition::module, Payload(code.path, code.build_id));
      module = entry->second;
    }
    define(Definition::call, Payload(name, module, code.address));
    return calls_++;
  }

  std::uint32_t define_communicator(std::string_view payload) override {
    const std::scoped_lock lock(*mutex_);
    define(Definition::communicator, payload);
    return ++communicators_;
  }

  void place(std::string_view run, std::uint64_t rank, std::uint64_t ranks) override {
    const std::scoped_lock lock(*mutex_);
    define(Definition::place, Payload(run, rank, ranks));
    note_clock();
  }

  void close() override {
    const std::scoped_lock lock(*mutex_);
    note_clock();
    if (is_child_) return;
    for (FileStream* stream : {&definitions_, &main_stream_}) stream->seal();
    for (FileStream& stream : streams_) stream.seal();
    file_.add_closing_mark();
  }

  void place_by_launch(std::uint64_t rank, std::uint64_t ranks) override {
    const std::scoped_lock lock(*mutex_);
    if (!launch_.is_launched && ranks > 1) file_.move_to(launch_ = Launch::of_rank(rank, ranks));
    place(run_ = file_.run(), rank, ranks);
  }

  bool is_child() const { return is_child_; }
  std::recursive_mutex& mutex() { return *mutex_; }

  const char* run() const override { return run_.c_str(); }
  const char* folder() const override { return file_.folder().c_str(); }
  Nanoseconds clock_base() const override { return clock_base_; }

  // With the lock. Empty once the recording has stopped. Definitions go on past the size cap, since the timers' totals
  // are among them.
  std::span<char> next_block(std::uint32_t stream, std::size_t size) {
    const bool is_thread = stream != layout::definitions_stream;
    if (is_child_ || (is_thread && is_stopped_)) return {};
    if (is_thread && file_.size() + size > most_bytes_) {
      stop("it has reached its size cap", false);
      return {};
    }
    const std::span<char> block = file_.add_block(stream, size);
    if (block.empty()) stop(file_.failure(), true);
    if (is_thread && gauges.monotonic() > clock_noted_ + clock_record_interval) note_clock();
    return block;
  }

 private:
  void note_clock() {
    const Instant now = Instant::now();
    define(Definition::clock, Payload(now.tick, now.time));
    clock_noted_ = now.time;
  }

  void stop(const std::string& why, bool is_disk_failure) {
    if (std::exchange(is_stopped_, true)) return;
    const Payload payload(std::string_view(why).substr(0, room_for_last_words / 2));
    if (is_disk_failure) {
      definitions_.write_last_words(payload);
    } else {
      define(Definition::stopped, payload);
    }
    if (file_.claim_complaint(launch_.rank))
      tell_user("recording into " + file_.folder() + " stops: " + why + ". The job goes on.");
  }

  [[gnu::noinline]] Stream& adopt_stream() {
    const std::scoped_lock lock(*mutex_);
    if (::syscall(SYS_gettid) == ::getpid()) {
      thread_stream = &main_stream_;
      return main_stream_;
    }
    if (spare_streams_.empty()) {
      const auto number = static_cast<std::uint32_t>(layout::main_thread_stream + 1 + streams_.size());
      spare_streams_.push_back(&streams_.emplace_back(*this, number));
    }
    thread_stream = spare_streams_.back();
    spare_streams_.pop_back();
    ::pthread_setspecific(thread_key_, thread_stream);
    return *thread_stream;
  }

  void release(FileStream& stream) {
    if (stream.on_thread_end) stream.on_thread_end(stream);
    const std::scoped_lock lock(*mutex_);
    thread_stream = nullptr;
    spare_streams_.push_back(&stream);
  }

  // After a fork, the blocks are still the parent's, and the lock may be held by a thread that is gone.
  void leave_to_parent() {
    mutex_ = &mutex_of_child_;
    is_child_ = true;
    definitions_.drop_from_now_on();
    main_stream_.drop_from_now_on();
    if (thread_stream) thread_stream->drop_from_now_on();
    spare_streams_.clear();
  }

  std::recursive_mutex mutex_of_parent_;
  std::recursive_mutex mutex_of_child_;
  std::recursive_mutex* mutex_ = &mutex_of_parent_;
  Launch launch_;
  BlockFile file_;
  std::string run_;
  std::uint64_t most_bytes_ = std::uint64_t{1} << 30U;
  Nanoseconds clock_base_ = 0;
  Nanoseconds clock_noted_ = 0;
  bool is_stopped_ = false;
  bool is_child_ = false;

  FileStream definitions_{*this, layout::definitions_stream};
  std::map<std::string, std::uint32_t> modules_;
  std::uint32_t calls_ = 0;
  std::uint32_t communicators_ = 0;

  pthread_key_t thread_key_{};
  FileStream main_stream_{*this, layout::main_thread_stream};
  std::deque<FileStream> streams_;
  std::vector<FileStream*> spare_streams_;
};

void FileStream::refill(std::size_t bytes) {
  if (const auto write_first = write_first_) {
    hold(nullptr);
    write_first(*this);
    if (static_cast<std::size_t>(end - next) >= bytes) return;
  }
  const int users_errno = errno;
  const std::scoped_lock lock(journal_.mutex());
  if (!journal_.is_child()) seal();
  const std::size_t kept_free = number == layout::definitions_stream ? room_for_last_words : 0;
  const std::span<char> block =
      waste_.empty()
          ? journal_.next_block(number, std::max(std::clamp(2 * block_.size(), first_block_size, largest_block_size),
                                                 layout::records_offset + bytes + kept_free))
          : std::span<char>();
  if (!block_.empty()) ::munmap(block_.data(), block_.size());
  block_ = block;
  if (block.empty()) {
    waste_.resize(std::max(bytes, first_block_size));
    next = waste_.data();
    end = next + waste_.size();
  } else {
    ++blocks_;
    next = block.data() + layout::records_offset;
    end = block.data() + block.size() - kept_free;
  }
  errno = users_errno;
}

}  // namespace

void close_own_journal() {
  if (opened_journal) opened_journal->close();
}

Journal& own_journal() {
  static auto* const journal = new FileJournal;
  return *journal;
}

}  // namespace ranksight::probe
