#include "probe/watch/file_call.hpp"

#include "probe/journal/exclusion.hpp"
#include "probe/watch/file_numbers.hpp"
#include "probe/watch/watch.hpp"

namespace ranksight::probe {

bool FileCall::is_wanted() {
  const Watch& watch = Watch::of_process();
  return watch.is_on() && Busy::depth == 0 && !ThreadWatch::own().is_in_mpi() && !watch.is_paused;
}

void FileCall::closes(int descriptor) {
  knows_file_ = true;
  if (begin_ != 0 && !is_known_as_no_file(descriptor, begin_)) {
    const Busy busy;
    Watch& watch = Watch::of_process();
    if (watch.is_of_this_process()) origin_.file = number_of_descriptor(descriptor, watch.table(), begin_);
  }
  forget_descriptor(descriptor);
}

void FileCall::opened(int descriptor) {
  forget_descriptor(descriptor);
  end(descriptor);
}

// A signal handler's call is not written, since the thread may have been in the middle of another record.
void FileCall::end(int descriptor, std::optional<std::uint64_t> bytes) {
  Watch& watch = Watch::of_process();
  if (begin_ == 0 || (knows_file_ ? origin_.file == 0 : is_known_as_no_file(descriptor, begin_))) return;
  const Ticks now = ticks();
  const Busy busy;
  if (!watch.is_on() || !watch.is_of_this_process()) return;
  StackTable* const table = watch.table();
  if (!knows_file_) origin_.file = number_of_descriptor(descriptor, table, now);
  if (origin_.file == 0) return;
  if (!table) {
    constexpr Ticks most_ticks_a_nanosecond = 3;
    watch.table(static_cast<Nanoseconds>((now - begin_) / (has_cycle_counter ? most_ticks_a_nanosecond : 1)));
    return;
  }
  Stream& stream = table->journal().this_thread();
  const std::uint32_t call =
      ThreadWatch::own().tools(*table).file_calls.number_of(origin_, watch, stream.timers != nullptr);
  if (call == CallCache::in_handler) return;
  stream.write(layout::Event::enter, stream.advance(begin_), call);
  if (bytes) stream.write(layout::Event::file, *bytes);
  stream.write(layout::Event::leave, stream.advance(now));
}

}  // namespace ranksight::probe
