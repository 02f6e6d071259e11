// The recording of one process. Timers that are linked into a program use the journal of a preloaded recorder, which
// may be of another release: any change to these classes but a new last function needs a new `shared_journal_symbol`.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "probe/journal/gauges.hpp"
#include "probe/layout.hpp"

namespace ranksight::probe {

inline char* put_varint(char* at, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) *at++ = static_cast<char>(number | 0x80U);
  *at++ = static_cast<char>(number);
  return at;
}

// The bytes of a definition.
class Payload {
 public:
  template <class... Fields>
  explicit Payload(const Fields&... fields) {
    add_all(fields...);
  }

  template <class... Fields>
  void add_all(const Fields&... fields) {
    (add(fields), ...);
  }

  void add(std::uint64_t number) {
    std::array<char, 10> digits{};
    bytes_.append(digits.data(), put_varint(digits.data(), number));
  }
  void add(std::int64_t number) { add(static_cast<std::uint64_t>(number)); }
  void add(std::uint32_t number) { add(std::uint64_t{number}); }
  void add(std::string_view text) {
    add(std::uint64_t{text.size()});
    bytes_ += text;
  }

  operator std::string_view() const { return bytes_; }

 private:
  std::string bytes_;
};

// The records of one thread. They are in the file as soon as they are written, whatever then becomes of the process.
class Stream {
 public:
  virtual ~Stream() = default;

  template <class... Numbers>
  void write(layout::Event tag, Numbers... numbers) {
    char* at = room(10 * sizeof...(numbers));
    ((at = put_varint(at, static_cast<std::uint64_t>(numbers))), ...);
    commit(static_cast<char>(tag), at);
  }

  // A tag, maybe ticks, and a text.
  template <class Tag, class... Numbers>
  void write_text(Tag tag, std::string_view text, Numbers... numbers) {
    char* at = room(20 + text.size());
    ((at = put_varint(at, numbers)), ...);
    commit(static_cast<char>(tag), std::ranges::copy(text, put_varint(at, text.size())).out);
  }

  // The ticks field of a record at `now`.
  Ticks advance(Ticks now) {
    const Ticks before = latest;
    latest = std::max(latest, now);
    return latest - before;
  }

  std::uint32_t number = 0;
  Ticks latest = 0;

  // A thread that ends leaves its stream, with these, to the next one that starts.
  void* timers = nullptr;
  void* recorder = nullptr;
  void (*on_thread_end)(Stream&) = nullptr;

 protected:
  // Makes room for at least that many bytes.
  virtual void refill(std::size_t bytes) = 0;

  char* next = nullptr;
  char* end = nullptr;

 public:
  // Has `write_first` called once, before the next record of any writer; null takes that back. The next record's ticks
  // may be worked out by then, so `write_first` must not call `advance`. Writers pay nothing for the check.
  virtual void hold(void (*write_first)(Stream&)) = 0;

 private:
  char* room(std::size_t bytes) {
    if (static_cast<std::size_t>(end - next) <= bytes) [[unlikely]] {
      refill(bytes + 1);
    }
    return next + 1;
  }

  // The tag comes last, so that no reader sees part of a record.
  void commit(char tag, char* after) {
    std::atomic_ref(*next).store(tag, std::memory_order_release);
    std::atomic_ref(next).store(after, std::memory_order_release);
  }
};

// Any thread may call. After a failure, which the user is told of once, all that is written is dropped.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual Stream& this_thread() = 0;
  virtual void define(layout::Definition kind, std::string_view payload) = 0;

  // These give the number of what they define.
  virtual std::uint32_t define_call(std::string_view name, const void* return_address) = 0;
  virtual std::uint32_t define_communicator(std::string_view payload) = 0;

  // From then on, the process is this rank of this run.
  virtual void place(std::string_view run, std::uint64_t rank, std::uint64_t ranks) = 0;

  // Says that no more is to come, which holds until more does.
  virtual void close() = 0;

  virtual const char* run() const = 0;
  virtual const char* folder() const = 0;

  // What makes this process's monotonic clock count from 1970.
  virtual Nanoseconds clock_base() const = 0;

  // As `place`, without a word with the other ranks: the run is what all of them can tell from their launch.
  virtual void place_by_launch(std::uint64_t rank, std::uint64_t ranks) = 0;
};

// Of this copy of the code, for a process that uses MPI or timers. It opens its file on first use, and is never
// destroyed.
Journal& own_journal();

// Closes that journal if it was opened.
void close_own_journal();

// A function without arguments that gives a Journal*.
constexpr const char* shared_journal_symbol = "ranksight_journal_1";

}  // namespace ranksight::probe
