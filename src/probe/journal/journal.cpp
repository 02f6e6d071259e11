#include <pthread.h>

#include "probe/journal/exclusion.hpp"
#include "probe/journal/file_journal.hpp"
#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

using layout::Definition;

// What is asked of the environment before a signal handler may need it.
struct Preparations {
  Home plain_home;
  std::uint64_t most_bytes = 0;
  std::string origin;
  pthread_key_t thread_key{};
};

[[gnu::tls_model("initial-exec")]] constinit thread_local FileStream* thread_stream = nullptr;
constinit std::atomic<FileJournal*> opened_journal = nullptr;
constinit Preparations* prepared = nullptr;

std::uint64_t size_cap() {
  const std::string most = setting("RANKSIGHT_MAX_BYTES");
  return most.empty() ? default_size_cap : std::strtoull(most.c_str(), nullptr, 10);
}

}  // namespace

const Home& FileJournal::prepare() {
  static std::once_flag once;
  std::call_once(once, [] {
    choose_clock();
    prepared = new Preparations{Home::of(Launch::of_this_process()), size_cap(), setting(origin_variable)};
    Home& home = prepared->plain_home;
    home.is_plain = true;
    if (!home.launch.is_launched && !prepared->origin.empty()) home.launch.run = prepared->origin;
    ::pthread_key_create(&prepared->thread_key, release);
    ::pthread_atfork(nullptr, nullptr, leave_to_parent);
  });
  return prepared->plain_home;
}

FileJournal* FileJournal::current() {
  FileJournal* const journal = opened_journal;
  return journal && !journal->is_child_ ? journal : nullptr;
}

bool FileJournal::is_in_child_of_rank() { return opened_journal != nullptr && current() == nullptr; }

FileJournal* FileJournal::current_or_plain(Nanoseconds seen_at_work) {
  constexpr Nanoseconds least_work = 50'000'000;
  if (opened_journal != nullptr) return current();
  Home& home = prepared->plain_home;
  if (seen_at_work >> (2 * home.refusals) < least_work) return nullptr;
  auto journal = std::make_unique<FileJournal>(home, prepared->most_bytes);
  home.refusals += journal->is_stopped_ ? 1 : 0;
  if (!journal->is_stopped_) opened_journal = journal.release();
  return current();
}

FileStream* FileJournal::stream_of_this_thread() { return thread_stream; }

FileJournal::FileJournal(const Home& home, std::uint64_t most_bytes)
    : home_(home), file_(home), most_bytes_(most_bytes) {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const auto [date, start] = Instant::dated();
  clock_base_ = static_cast<Nanoseconds>(date) - (opened_ = start);
  FileJournal::define(Definition::process, Payload(std::string_view(host.data()), date, start));
  note_home();
  // A first measure of the counter's rate, in case the process is killed before the next.
  while (has_cycle_counter && gauges.monotonic() < clock_noted_ + 50'000) {
  }
  note_clock();
}

void FileJournal::note_home() {
  FileJournal::define(Definition::origin, Payload(std::string_view(prepared->origin), home_.is_plain ? 1U : 0U));
  FileJournal::define(Definition::inode, Payload(file_.inode()));
  FileJournal::place(run_ = file_.run(), home_.launch.rank, home_.launch.ranks);
}

void FileJournal::join(const Home& home) {
  file_.move_to(home_ = home);
  note_home();
}

Stream& FileJournal::this_thread() { return thread_stream ? *thread_stream : adopt_stream(); }

Stream& FileJournal::samples_of_this_thread() {
  this_thread();
  if (!thread_stream->samples) {
    const JournalLock lock;
    thread_stream->samples = &streams_.emplace_back(*this, thread_stream->number + layout::of_samples);
  }
  return *thread_stream->samples;
}

void FileJournal::define(Definition kind, std::string_view payload) {
  const JournalLock lock;
  // These describe events, and have no bound.
  if (is_stopped_ && (kind == Definition::communicator || (kind >= Definition::paused && kind <= Definition::resumed) ||
                      (kind >= Definition::neighbours && kind <= Definition::persistent) || kind >= Definition::unseen))
    return;
  defined_bytes_ += payload.size() + 2;
  definitions_.write_text(kind, payload);
  if (kind == Definition::mpi_ended) define(Definition::size, Payload(file_.size()));
}

std::uint32_t FileJournal::number_of_module(const CodePlace& code) {
  if (code.path.empty()) return 0;
  const JournalLock lock;
  const auto [entry, is_new] = modules_.try_emplace(code.path, modules_.size() + 1);
  if (is_new) define(Definition::module, Payload(code.path, code.build_id));
  return entry->second;
}

std::uint32_t FileJournal::define_call(std::string_view name, const void* return_address) {
  return define_call(name, CodePlace::of(return_address), 0, 0);
}

std::uint32_t FileJournal::define_call(std::string_view name, const CodePlace& site, std::uint32_t frame,
                                       std::uint32_t file) {
  const JournalLock lock;
  define(Definition::call, Payload(name, number_of_module(site), site.address, frame, file));
  return calls_++;
}

std::uint32_t FileJournal::define_communicator(std::string_view payload) {
  const JournalLock lock;
  define(Definition::communicator, payload);
  return ++communicators_;
}

void FileJournal::place(std::string_view run, std::uint64_t rank, std::uint64_t ranks) {
  const JournalLock lock;
  define(Definition::place, Payload(run, rank, ranks));
  note_clock();
}

void FileJournal::close() {
  const JournalLock lock;
  note_clock();
  if (is_child_) return;
  for (FileStream* stream : {&definitions_, &main_stream_}) stream->seal();
  for (FileStream& stream : streams_) stream.seal();
  file_.add_closing_mark();
}

void FileJournal::place_by_launch(std::uint64_t rank, std::uint64_t ranks) {
  const Home home = Home::of(Launch::of_rank(rank, ranks));
  const JournalLock lock;
  if (!home_.launch.is_launched && ranks > 1) file_.move_to(home_ = home);
  place(run_ = file_.run(), rank, ranks);
}

// Definitions go on past the size cap, since the timers' totals are among them.
Block FileJournal::next_block(std::uint32_t stream, std::uint64_t nth, std::size_t least_size, std::size_t usual_size) {
  const bool is_thread = stream != layout::definitions_stream;
  if (is_child_ || (is_thread && is_stopped_)) return {};
  if (!is_stopped_ && !thinning_.make_room(least_size, usual_size) && is_thread && file_.failure().empty()) {
    stop("it has reached its size cap", false);
    return {};
  }
  const Block block = file_.add_block(stream, nth, least_size, usual_size);
  if (block.bytes.empty()) stop(file_.failure(), true);
  if (block.bytes.empty() || !is_thread) return block;
  const Nanoseconds now = gauges.monotonic();
  thinning_.note_new_block(stream, block.room, now + clock_base_);
  // Ever more rarely, so that a run of weeks has a few thousand.
  if (now > clock_noted_ + std::max<Nanoseconds>(100'000'000, (now - opened_) / 1024)) note_clock();
  return block;
}

void FileJournal::note_clock() {
  const Instant now = Instant::now();
  define(Definition::clock, Payload(now.tick, now.time));
  clock_noted_ = now.time;
}

// A plain process may be any helper of the job, whose output is not to change.
void FileJournal::stop(const std::string& why, bool is_disk_failure) {
  if (std::exchange(is_stopped_, true)) return;
  const Payload payload(std::string_view(why).substr(0, FileStream::room_for_last_words / 2));
  if (is_disk_failure) {
    definitions_.write_last_words(payload);
  } else {
    define(Definition::stopped, payload);
  }
  if (!home_.is_plain && file_.claim_complaint(home_.launch.rank))
    tell_user("recording into " + file_.folder() + " stops: " + why + ". The job goes on.");
}

Stream& FileJournal::adopt_stream() {
  const JournalLock lock;
  if (system::thread_id() == ::getpid()) {
    thread_stream = &main_stream_;
    return main_stream_;
  }
  if (spare_streams_.empty()) spare_streams_.push_back(&streams_.emplace_back(*this, ++threads_));
  thread_stream = spare_streams_.back();
  spare_streams_.pop_back();
  ::pthread_setspecific(prepared->thread_key, thread_stream);
  return *thread_stream;
}

void FileJournal::release(void* stream) {
  auto* const own = static_cast<FileStream*>(stream);
  if (own != thread_stream) return;  // it is of the journal of a parent
  if (own->on_thread_end) own->on_thread_end(*own);
  const JournalLock lock;
  thread_stream = nullptr;
  opened_journal.load()->spare_streams_.push_back(own);
}

// After a fork, the blocks are still the parent's. The child of a plain process may get a journal of its own.
void FileJournal::leave_to_parent() {
  JournalLock::renew();
  prepared->plain_home.refusals = 0;
  FileJournal* const journal = opened_journal;
  if (!journal) return;
  journal->is_child_ = true;
  journal->definitions_.drop_from_now_on();
  journal->main_stream_.drop_from_now_on();
  if (thread_stream) thread_stream->drop_from_now_on();
  journal->spare_streams_.clear();
  if (!journal->is_plain()) return;
  opened_journal = nullptr;
  thread_stream = nullptr;
}

void close_own_journal() {
  if (FileJournal* const journal = opened_journal) journal->close();
}

Journal& own_journal() {
  if (FileJournal* const journal = opened_journal; journal && !journal->is_plain()) return *journal;
  FileJournal::prepare();
  const Home home = Home::of(Launch::of_this_process());
  const std::uint64_t most_bytes = size_cap();
  const JournalLock lock;
  FileJournal* const journal = opened_journal;
  if (!journal) return *(opened_journal = new FileJournal(home, most_bytes));
  if (journal->is_plain()) journal->join(home);
  return *journal;
}

}  // namespace ranksight::probe
