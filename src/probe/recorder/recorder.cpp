// Records one MPI call. This is built once for each family of MPI.
//
// The recorder never communicates, since it cannot know that the other ranks have a recorder too. What is known before
// a call is written before it, so that the recording of a job that hangs tells what it waits for.
#include <unistd.h>
#include <unwind.h>

#include "probe/recorder/epochs.hpp"
#include "probe/recorder/messages.hpp"

namespace ranksight::probe {
namespace {

using layout::Event;

// Never destroyed, since a program may call MPI_Finalize as it exits.
constinit ProcessState* recorded_process = nullptr;
constinit pid_t recorded_id = 0;

template <bool IsFortran>
int run_access(Call<IsFortran>& call) {
  const auto note = [&](std::uint32_t window) {
    if (call.number('p') >= 0)
      call.write(call.action() == Action::put ? Event::put : Event::get, window, call.number('p') + 1, call.bytes());
  };
  const std::optional<std::uint32_t> known = call.known_number();
  if (known) note(*known);
  const int error = call.pass_on();
  if (!known && error == MPI_SUCCESS) note(call.accepted_number());
  return error;
}

template <bool IsFortran>
[[gnu::cold, gnu::noinline]] int run_start_or_end(Call<IsFortran>& call) {
  World& world = call.process.world;
  const Action action = call.action();
  if (!call.has('e')) call.write(Event::collective, 0, 0, 0);
  if (action == Action::init || action == Action::open_session) world.announce();
  const Session ending = action == Action::close_session && !call.is_null('e') ? call.session() : Session{};
  const int error = call.pass_on();
  if (error != MPI_SUCCESS) return error;
  if (action == Action::init) world.open();
  if (action == Action::finalize) world.close();
  if (action == Action::open_session) world.open_session(call.session());
  if (action == Action::close_session) world.close_session(ending);
  return error;
}

// A communicator's callbacks may still use it.
template <bool IsFortran>
[[gnu::noinline]] int run_free(Call<IsFortran>& call) {
  Communicators& communicators = call.process.communicators;
  if (call.is_null(call.has('c') ? 'c' : 'w')) return call.pass_on();
  if (call.has('w')) {
    communicators.forget_window(call.window_at('w'));
    return call.pass_on();
  }
  MPI_Comm communicator = call.communicator_at('c');
  const std::optional<std::uint32_t> number = communicators.find(communicator);
  const int error = call.pass_on();
  if (error == MPI_SUCCESS && number) communicators.forget(communicator, *number);
  return error;
}

template <bool IsFortran>
void note_what_is_new(Call<IsFortran>& call) {
  Communicators& communicators = call.process.communicators;
  if (call.has('r')) {
    const bool is_collective = call.action() == Action::start_collective || call.action() == Action::prepare_collective;
    call.process.requests.add(call.request('r'), is_collective ? CollectiveCalls(call).requested() : Message{});
  }
  if (call.has('u')) {
    communicators.add_file(call.file(), call.communicator());
    call.process.file_names.with(call.file(), [named = call.file_number()](std::uint32_t& number) { number = named; });
  }
  if (call.has('W')) communicators.add_window(call.window_at('W'), call.communicator());
  if (call.has('D')) communicators.add_copy(call.communicator_at('D'), call.communicator());
  if (call.has('C') && call.communicator_at('C') != mpi.no_communicator)
    communicators.add(call.communicator_at('C'), call.has('c') ? std::optional(call.accepted_number()) : std::nullopt);
}

template <bool IsFortran>
int run_action(Call<IsFortran>& call) {
  MessageCalls<IsFortran> messages(call);
  int error = MPI_SUCCESS;
  switch (call.action()) {
    case Action::message:
      return messages.exchange();
    case Action::complete:
      return messages.complete();
    case Action::prepare:
      return messages.prepare();
    case Action::start:
      return messages.start();
    case Action::free_request:
      return messages.free_request();
    case Action::probe:
      return messages.probe();
    case Action::init:
    case Action::finalize:
    case Action::open_session:
    case Action::close_session:
      return run_start_or_end(call);
    case Action::free_communicator:
    case Action::free_window:
      return run_free(call);
    case Action::cancel:
      return messages.cancel();
    case Action::collective:
      error = CollectiveCalls(call).run();
      break;
    case Action::file:
    case Action::file_collective:
    case Action::close_file:
      error = CollectiveCalls(call).use_file();
      break;
    case Action::expose:
    case Action::begin_access:
    case Action::end_access:
    case Action::end_exposure:
      error = call.pass_on();
      if (error == MPI_SUCCESS) note_epoch(call);
      break;
    case Action::put:
    case Action::get:
      error = run_access(call);
      break;
    default:
      error = call.pass_on();
  }
  if (error == MPI_SUCCESS) note_what_is_new(call);
  return error;
}

template <bool IsFortran>
[[gnu::noinline, gnu::flatten]] int run_poll(Call<IsFortran>& call, volatile Word& mark) {
  std::uint64_t question = call.enter_poll(mark);
  MessageCalls<IsFortran> messages(call);
  int error = MPI_SUCCESS;
  if (call.action() == Action::test || call.action() == Action::inspect) {
    error = messages.complete();
  } else {
    error = call.action() == Action::match ? messages.match() : messages.peek();
    if (call.has_found && call.action() == Action::test_exposure) note_epoch(call);
  }
  if (call.has('f')) {
    for (const std::uint64_t part :
         {static_cast<std::uint64_t>(call.number('f')), static_cast<std::uint64_t>(call.number('a')),
          std::uint64_t{std::hash<MPI_Comm>()(call.communicator())}})
      question = question * 0x9E3779B97F4A7C15 + part;
  }
  call.leave_poll(error, question);
  return error;
}

template <bool IsFortran>
int run(Invocation& invocation, Stream& stream, ThreadState& thread, volatile Word& mark) {
  ProcessState& process = *recorded_process;
  Call<IsFortran> call(invocation, process, stream, thread);
  const Action action = call.action();
  if (!process.world.is_open() && action != Action::init && action != Action::open_session) [[unlikely]] {
    process.world.catch_up();
    if (!process.world.is_open()) return invocation.pass_on();
  }
  if (action >= Action::control) [[unlikely]] {
    if (action != Action::control) return run_poll(call, mark);
    thread.polls.end(stream);
    call.number('l') == 0 ? process.pauses.pause() : process.pauses.resume();
    return invocation.pass_on();
  }
  if (action == Action::finalize) process.pauses.resume();
  call.enter(mark);
  const int error = run_action(call);
  call.leave(error);
  return error;
}

// Ends the calls that were left by a long jump. Returns whether the new call is the program's own.
[[gnu::noinline]] bool settle_open_calls(const Invocation& invocation, Stream& stream, ThreadState& thread,
                                         const volatile Word& mark) {
  while (thread.depth > 0 && thread.open[thread.depth - 1].is_gone(&mark)) thread.abandon(stream);
  return thread.depth == 0 || (thread.depth < thread.open.size() && thread.open[thread.depth - 1].may_hold(invocation));
}

// They are listed because a leak checker in the program does not look into the journal's memory.
[[gnu::noinline]] ThreadState* new_thread_state() {
  static constinit std::atomic<ThreadState*> latest = nullptr;
  auto* const state = new ThreadState;
  state->earlier = latest.exchange(state);
  return state;
}

[[gnu::flatten]] int record(Invocation& invocation) {
  Stream& stream = recorded_process->journal.this_thread();
  if (!stream.recorder) stream.recorder = new_thread_state();
  ThreadState& thread = *static_cast<ThreadState*>(stream.recorder);
  volatile Word mark = 0;
  if (thread.depth > 0 && !settle_open_calls(invocation, stream, thread, mark)) return invocation.pass_on();
  return invocation.form.is_fortran ? run<true>(invocation, stream, thread, mark)
                                    : run<false>(invocation, stream, thread, mark);
}

[[gnu::destructor]] void notice_unseen_end() {
  if (recorded_id == ::getpid() && recorded_process->world.is_open()) recorded_process->world.catch_up();
}

}  // namespace

// The unwinder calls this for each frame of `pass_on_watched`. A destructor would need an unwinder and a C++ library of
// our own beside the job's.
extern "C" [[gnu::used]] _Unwind_Reason_Code on_unwinding(int /*version*/, _Unwind_Action actions,
                                                          _Unwind_Exception_Class /*kind*/,
                                                          _Unwind_Exception* /*exception*/,
                                                          _Unwind_Context* /*frame*/) {
  Stream& stream = recorded_process->journal.this_thread();
  auto* const thread = static_cast<ThreadState*>(stream.recorder);
  if ((actions & _UA_CLEANUP_PHASE) != 0 && thread && thread->depth > 0) thread->abandon(stream);
  return _URC_CONTINUE_UNWIND;
}

int pass_on_watched(const Invocation& invocation) {
  asm volatile(".cfi_personality 0x1b, on_unwinding");  // 0x1b: a 4-byte offset
  const int error = invocation.pass_on();
  asm volatile("");  // keeps this frame on the stack during the call
  return error;
}

extern "C" [[gnu::visibility("default")]] Record ranksight_start_recorder(void* library, Journal& (*journal)(),
                                                                          Insight& insight) {
  if (!mpi.load(library)) return nullptr;
  choose_clock();
  recorded_process = new ProcessState{journal(), insight};
  recorded_id = ::getpid();
  return record;
}

}  // namespace ranksight::probe
