// Records one MPI call. This is built once for each family of MPI.
#include "probe/recorder/alignment.hpp"
#include "probe/recorder/state.hpp"

namespace ranksight::probe {
namespace {

using layout::Event;

// Never destroyed, since a program may call MPI_Finalize as it exits.
ProcessState& process = *new ProcessState;

// What is known before a call is written before it, so that the recording of a job that hangs tells what it waits for.
template <bool IsFortran>
class RecordedCall {
 public:
  RecordedCall(Invocation& invocation, Journal& journal, Stream& stream, ThreadState& thread)
      : invocation_(invocation), arguments_(invocation), journal_(journal), stream_(stream), thread_(thread) {}

  int run() {
    if (arguments_.action() == Action::init) return run_init();
    if (!process.is_running.load(std::memory_order_relaxed)) return arguments_.pass_on();
    if (arguments_.action() == Action::control) {
      process.is_paused = arguments_.number('l') == 0;
      return arguments_.pass_on();
    }
    is_on_ = !process.is_paused.load(std::memory_order_relaxed) || arguments_.action() == Action::finalize;
    enter();
    const int error = run_action();
    leave();
    return error;
  }

 private:
  template <class... Numbers>
  void write(Event event, Numbers... numbers) {
    if (is_on_) stream_.write(event, numbers...);
  }

  void enter() {
    const std::uint32_t call = thread_.call_of(invocation_, journal_);
    if (is_on_) stream_.write(Event::enter, stream_.advance(ticks()), call);
    entered_ = stream_.latest;
  }

  void leave() {
    if (is_on_) stream_.write(Event::leave, stream_.advance(ticks()));
  }

  int run_action() {
    switch (arguments_.action()) {
      case Action::message:
        return run_message();
      case Action::complete:
        return run_completion();
      case Action::collective:
        note_collective();
        break;
      case Action::prepare:
        return run_preparation();
      case Action::start:
        start_requests();
        break;
      case Action::free_request:
        remember(arguments_.request('q'), {});
        break;
      case Action::cancel:
        process.has_cancelled = true;
        break;
      case Action::probe:
        post(receiving());
        break;
      case Action::match:
        return run_match();
      case Action::put:
      case Action::get:
        note_access();
        break;
      case Action::finalize:
        return run_finalize();
      default:
        break;
    }
    const int error = arguments_.pass_on();
    if (error == MPI_SUCCESS) note_what_is_new();
    return error;
  }

  [[gnu::cold]] int run_init() {
    choose_clock();
    enter();
    write(Event::collective, 0, 0, 0);
    journal_.define(layout::Definition::mpi_begun, {});
    const int error = arguments_.pass_on();
    if (error == MPI_SUCCESS) {
      int level = MPI_THREAD_SINGLE;
      PMPI_Query_thread(&level);
      if (level == MPI_THREAD_MULTIPLE) process.requests.share_between_threads();
      process.communicators.start(journal_);
      agree_on_run(journal_);
      align_clocks(journal_);
      process.is_running = true;
    }
    leave();
    return error;
  }

  [[gnu::cold]] int run_finalize() {
    write(Event::collective, 0, 0, 0);
    align_clocks(journal_);
    const int error = arguments_.pass_on();
    process.is_running = false;
    journal_.define(layout::Definition::mpi_ended, {});
    return error;
  }

  std::uint64_t bytes() const {
    const int count = arguments_.has('n') ? arguments_.number('n') : 1;
    MPI_Count size = 0;
    if (count > 0 && arguments_.type() != MPI_DATATYPE_NULL) PMPI_Type_size_x(arguments_.type(), &size);
    return static_cast<std::uint64_t>(size * count);
  }

  std::uint32_t communicator() const {
    return arguments_.has('c') ? process.communicators.of(arguments_.communicator())
                               : process.communicators.of_window(arguments_.window());
  }

  Message sending() const {
    if (!arguments_.has('p') || arguments_.number('p') < 0) return {};
    return {.kind = Message::Kind::send,
            .communicator = communicator(),
            .peer = static_cast<std::uint32_t>(arguments_.number('p')) + 1,
            .tag = static_cast<std::uint32_t>(arguments_.number('g')),
            .bytes = bytes()};
  }

  Message receiving() const {
    if (!arguments_.has('f') || arguments_.number('f') == MPI_PROC_NULL) return {};
    return {.kind = Message::Kind::receive,
            .communicator = communicator(),
            .peer = static_cast<std::uint32_t>(std::max(arguments_.number('f'), -1) + 1)};
  }

  // What is posted during a pause has no recorded start, so its end is not recorded either.
  Message post(Message message) {
    if (message.kind == Message::Kind::send)
      write(Event::send, message.communicator, message.peer, message.tag, message.bytes);
    if (message.kind == Message::Kind::receive) write(Event::post, message.communicator, message.peer);
    message.posted = is_on_ && message.kind != Message::Kind::none ? entered_ : 0;
    return message;
  }

  void note_end(const Message& message, const MPI_Status& status) {
    int was_cancelled = 0;
    if (process.has_cancelled.load(std::memory_order_relaxed)) PMPI_Test_cancelled(&status, &was_cancelled);
    if (message.posted == 0 || was_cancelled != 0) return;
    const Ticks ago = entered_ - std::min(entered_, message.posted);
    if (message.kind == Message::Kind::send) {
      write(Event::sent, message.communicator, message.peer, message.tag, message.bytes, ago);
    } else if (status.MPI_SOURCE >= 0) {
      int few = 0;
      PMPI_Get_count(&status, MPI_BYTE, &few);
      MPI_Count received = few;
      if (few == MPI_UNDEFINED) PMPI_Get_elements_x(&status, MPI_BYTE, &received);
      write(Event::receive, message.communicator, status.MPI_SOURCE + 1, static_cast<std::uint32_t>(status.MPI_TAG),
            std::max<MPI_Count>(received, 0), ago);
    }
  }

  static void remember(MPI_Request request, const Message& message) {
    process.requests.with(request, [&](Message& known) { known = message; });
  }

  int run_message() {
    const Message send = post(sending());
    const Message receive = post(receiving());
    if (arguments_.has('s')) arguments_.keep_statuses('s', 1, thread_.statuses);
    const int error = arguments_.pass_on();
    if (error != MPI_SUCCESS) return error;
    if (arguments_.has('r')) remember(arguments_.request('r'), arguments_.has('p') ? send : receive);
    if (arguments_.has('s')) note_end(receive, arguments_.status('s'));
    return error;
  }

  int run_match() {
    arguments_.keep_statuses('s', 1, thread_.statuses);
    const bool is_poll = arguments_.has('b');
    const Message posted = is_poll ? Message{} : post(receiving());
    const int error = arguments_.pass_on();
    if (error == MPI_SUCCESS && (!is_poll || arguments_.output('b') != 0))
      note_end(is_poll ? post(receiving()) : posted, arguments_.status('s'));
    return error;
  }

  int run_preparation() {
    const int error = arguments_.pass_on();
    if (error != MPI_SUCCESS) return error;
    Message message = arguments_.has('p') ? sending() : receiving();
    message.is_persistent = 1;
    remember(arguments_.request('r'), message);
    return error;
  }

  int request_count() const { return arguments_.has('k') ? std::max(arguments_.number('k'), 0) : 1; }

  void start_requests() {
    for (int at = 0; at < request_count(); ++at) {
      process.requests.with(arguments_.request('q', at), [this](Message& message) {
        if (message.is_persistent != 0) message = post(message);
      });
    }
  }

  // The requests are looked up first, since the call clears their handles.
  int run_completion() {
    const int count = request_count();
    if (std::ssize(thread_.awaited) < count) thread_.awaited.resize(static_cast<std::size_t>(count));
    for (int at = 0; at < count; ++at) {
      auto& awaited = thread_.awaited[static_cast<std::size_t>(at)];
      process.requests.with(awaited.first = arguments_.request('q', at),
                            [&](const Message& known) { awaited.second = known; });
    }
    const char statuses = arguments_.has('S') ? 'S' : 's';
    arguments_.keep_statuses(statuses, static_cast<std::size_t>(count), thread_.statuses);
    const int error = arguments_.pass_on();
    if (error != MPI_SUCCESS || (arguments_.has('b') && arguments_.output('b') == 0)) return error;
    if (arguments_.has('i') || arguments_.has('x')) {
      const char indices = arguments_.has('i') ? 'i' : 'x';
      const int done = arguments_.has('i') ? 1 : arguments_.output('d');
      const int first = first_index(indices, done);
      for (int at = 0; at < done; ++at) finish(arguments_.output(indices, at) - first, statuses, at);
    } else {
      for (int at = 0; at < count; ++at) finish(at, statuses, at);
    }
    return error;
  }

  // Fortran counts from 1, but MPICH 4.0's mpi_f08 counts from 0. It shows in which requests are gone.
  int first_index(char indices, int done) const {
    for (int at = 0; IsFortran && at < done; ++at) {
      const int request = arguments_.output(indices, at) - 1;
      if (request < 0 || request >= request_count()) return 0;
      const auto& [handle, message] = thread_.awaited[static_cast<std::size_t>(request)];
      if (handle == MPI_REQUEST_NULL ||
          (message.posted != 0 && message.is_persistent == 0 && arguments_.request('q', request) == handle))
        return 0;
    }
    return IsFortran ? 1 : 0;
  }

  void finish(int request, char statuses, int status) {
    if (request < 0 || request >= request_count()) return;
    const auto& [handle, message] = thread_.awaited[static_cast<std::size_t>(request)];
    if (message.posted == 0) return;
    note_end(message, arguments_.status(statuses, status));
    // Unless another thread has been given the handle since.
    process.requests.with(handle, [posted = message.posted](Message& known) {
      known.posted = known.posted == posted ? 0 : known.posted;
    });
  }

  // Between two groups, the root's fellows may pass any count and type.
  void note_collective() {
    const int root = arguments_.has('o') ? arguments_.number('o') : 0;
    write(Event::collective, communicator(), arguments_.has('o') ? std::max(root, -1) + 1 : 0,
          arguments_.has('t') && root >= 0 ? bytes() : 0);
  }

  void note_access() {
    if (arguments_.number('p') < 0) return;
    write(arguments_.action() == Action::put ? Event::put : Event::get, communicator(), arguments_.number('p') + 1,
          bytes());
  }

  void note_what_is_new() {
    if (arguments_.has('W')) process.communicators.of_window(arguments_.new_window(), communicator());
    if (arguments_.has('C') && arguments_.new_communicator() != MPI_COMM_NULL) {
      process.communicators.add(arguments_.new_communicator(),
                                arguments_.has('c') ? std::optional(communicator()) : std::nullopt);
    }
  }

  Invocation& invocation_;
  Arguments<IsFortran> arguments_;
  Journal& journal_;
  Stream& stream_;
  ThreadState& thread_;
  Ticks entered_ = 0;
  bool is_on_ = true;
};

}  // namespace

extern "C" [[gnu::visibility("default"), gnu::flatten]] int ranksight_record(Invocation& invocation, Journal& journal) {
  Stream& stream = journal.this_thread();
  if (!stream.recorder) stream.recorder = new ThreadState;
  ThreadState& thread = *static_cast<ThreadState*>(stream.recorder);
  if (thread.is_in_call) return invocation.pass_on();
  thread.is_in_call = true;
  const int error = invocation.is_fortran ? RecordedCall<true>(invocation, journal, stream, thread).run()
                                          : RecordedCall<false>(invocation, journal, stream, thread).run();
  thread.is_in_call = false;
  return error;
}

}  // namespace ranksight::probe
