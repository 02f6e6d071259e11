// The calls that send, receive and complete messages.
#pragma once

#include <cstdlib>
#include <span>

#include "probe/recorder/collectives.hpp"

namespace ranksight::probe {

// Room for one call, on its stack where that is enough.
template <class Value>
class Room {
 public:
  Value* for_some(int count) {
    if (static_cast<std::size_t>(count) <= few) return reinterpret_cast<Value*>(few_.data());
    many_.reset(std::malloc(static_cast<std::size_t>(count) * sizeof(Value)));
    return static_cast<Value*>(many_.get());
  }

 private:
  static constexpr std::size_t few = 16;

  alignas(Value) std::array<char, few * sizeof(Value)> few_;
  std::unique_ptr<void, void (*)(void*)> many_{nullptr, std::free};
};

template <bool IsFortran>
class MessageCalls {
 public:
  explicit MessageCalls(Call<IsFortran>& call) : call_(call), requests_(call.process.requests) {}

  // Sends, receives or both, at once or by a new request.
  int exchange() {
    Message send;
    Message receive;
    const auto post_both = [&](std::uint32_t communicator) {
      send = post(sending(communicator));
      receive = post(receiving(communicator));
    };
    const std::optional<std::uint32_t> known = call_.known_number();
    if (known) post_both(*known);
    MPI_Status own;
    if (call_.has('s') && call_.ignores_statuses('s')) call_.put_statuses_in(&own, 's');
    const int error = call_.pass_on();
    if (error != MPI_SUCCESS && !was_truncated(error)) return error;
    call_.has_taken_effect = true;
    if (!known) post_both(call_.accepted_number());
    if (call_.has('r')) requests_.add(call_.request('r'), call_.has('f') ? receive : send);
    if (call_.has('s')) note_end(receive, 's', 0);
    return error;
  }

  // Takes a message off the queue, if it finds one.
  int match() {
    MPI_Status own;
    if (call_.ignores_statuses('s')) call_.put_statuses_in(&own, 's');
    const int error = peek();
    if (call_.has_found) note_end(post(receiving(call_.accepted_number())), 's', 0);
    return error;
  }

  // The first probe of a run tells what the run waits for.
  int peek() {
    const int error = call_.pass_on();
    if (error != MPI_SUCCESS) return error;
    call_.has_found = call_.output('b') != 0;
    if (!call_.has_found && call_.has('f') && !call_.is_deferred()) post(receiving(call_.accepted_number()));
    return error;
  }

  int probe() {
    if (const std::optional<std::uint32_t> known = call_.known_number()) post(receiving(*known));
    return call_.pass_on();
  }

  int prepare() {
    const int error = call_.pass_on();
    if (error != MPI_SUCCESS) return error;
    Message message = call_.has('p') ? sending(call_.accepted_number()) : receiving(call_.accepted_number());
    message.is_persistent = 1;
    requests_.add(call_.request('r'), message);
    return error;
  }

  int start() {
    for (int at = 0; at < request_count(); ++at) {
      requests_.start(call_.request('q', at), [this](const Message& message) {
        if (message.kind == Message::Kind::collective) return CollectiveCalls<IsFortran>(call_).start(message);
        if (message.posted != 0) call_.process.unseen_receives.add(message);
        return post(message);
      });
    }
    return call_.pass_on();
  }

  int free_request() {
    if (request_count() > 0) call_.process.unseen_receives.add(requests_.free(call_.request('q')));
    return call_.pass_on();
  }

  int cancel() {
    call_.process.has_cancelled = true;
    if (request_count() > 0) requests_.cancel(call_.request('q'));
    return call_.pass_on();
  }

  // The requests are looked up first, since the call clears their handles.
  int complete() {
    const int count = request_count();
    const char statuses = call_.has('S') ? 'S' : 's';
    Room<Awaited> room;
    Room<MPI_Status> own_statuses;
    Awaited* const first = room.for_some(count);
    if (!first) return call_.pass_on();
    const std::span awaited(first, static_cast<std::size_t>(count));
    bool needs_statuses = false;
    for (int at = 0; at < count; ++at) {
      MPI_Request request = call_.has('Q') ? call_.request() : call_.request('q', at);
      Message message = requests_.find(request);
      // A send may share its handle, so it ends only with its request.
      if (only_inspects() && !message.is_open_receive()) message = {};
      std::construct_at(first + at, request, message);
      needs_statuses = needs_statuses || needs_status(message);
    }
    if (needs_statuses && call_.ignores_statuses(statuses)) {
      if (MPI_Status* const own = own_statuses.for_some(statuses == 'S' ? count : 1))
        get_statuses(awaited, own, statuses);
    }
    const int error = call_.pass_on();
    if (error != MPI_SUCCESS) {
      if (!only_inspects()) forget_ended(awaited);
    } else if (!call_.has('b') || call_.output('b') != 0) {
      note_ends(awaited, statuses);
    }
    return error;
  }

 private:
  using Event = layout::Event;
  using Awaited = std::pair<MPI_Request, Message>;

  bool only_inspects() const { return call_.action() == Action::inspect; }
  bool has_cancelled() const { return call_.process.has_cancelled.load(std::memory_order_relaxed); }

  bool needs_status(const Message& message) const {
    return message.posted != 0 &&
           (message.kind == Message::Kind::receive || (has_cancelled() && message.kind != Message::Kind::collective));
  }

  // A receive into too small a buffer has taken its message.
  [[gnu::noinline]] bool was_truncated(int error) const {
    int kind = MPI_SUCCESS;
    if (call_.has('s') && call_.has('a')) mpi.error_class(error, &kind);
    return kind == MPI_ERR_TRUNCATE;
  }

  // Where the program ignores them. Two routines of Open MPI answer differently if they are given statuses: MPI_Waitall
  // hides a persistent request's error, and Fortran's MPI_Request_get_status says "done" only then.
  void get_statuses(std::span<const Awaited> awaited, MPI_Status* own, char statuses) {
    if (is_open_mpi && IsFortran && only_inspects()) return;
    const bool waits_for_all = statuses == 'S' && !call_.has('b') && !call_.has('d');
    if (is_open_mpi && waits_for_all &&
        std::ranges::any_of(awaited, [](const Awaited& one) { return one.second.is_persistent != 0; })) {
      if (await_statuses(awaited, own)) awaited_statuses_ = own;
    } else {
      call_.put_statuses_in(own, statuses);
    }
  }

  // Leaves the requests as they are. As MPI_Waitall does, it gives up when one has failed, and is then false.
  [[gnu::noinline]] bool await_statuses(std::span<const Awaited> awaited, MPI_Status* own) const {
    std::fill_n(own, awaited.size(), MPI_Status{});
    for (bool are_all_done = false; !std::exchange(are_all_done, true);) {
      for (std::size_t at = 0; at < awaited.size(); ++at) {
        if (!needs_status(awaited[at].second)) continue;
        int is_done = 0;
        if (mpi.request_get_status(awaited[at].first, &is_done, own + at) != MPI_SUCCESS ||
            own[at].MPI_ERROR != MPI_SUCCESS)
          return false;
        are_all_done = are_all_done && is_done != 0;
      }
    }
    return true;
  }

  // Partitioned messages match only each other.
  std::uint64_t tag(char letter) const {
    return static_cast<std::uint32_t>(call_.number(letter)) | (call_.has('P') ? std::uint64_t{1} << 31U : 0);
  }

  Message sending(std::uint32_t communicator) const {
    if (!call_.has('p') || call_.number('p') < 0) return {};
    return {.kind = Message::Kind::send,
            .communicator = communicator,
            .peer = static_cast<std::uint32_t>(call_.number('p')) + 1,
            .tag = tag('g'),
            .bytes = call_.bytes()};
  }

  Message receiving(std::uint32_t communicator) const {
    if (!call_.has('f') || call_.number('f') == MPI_PROC_NULL) return {};
    Message message{.kind = Message::Kind::receive,
                    .communicator = communicator,
                    .peer = static_cast<std::uint32_t>(std::max(call_.number('f'), -1) + 1)};
    const bool names_tag = call_.has('a') && call_.number('a') >= 0;
    message.tag = names_tag ? tag('a') : Message::any_tag;
    if (call_.has('h') && message.peer != 0 && call_.number('h') >= 0) {
      message.kind = Message::Kind::known_receive;
      message.tag = tag('h');
      message.bytes = call_.has('P') ? call_.bytes() : 0;
    }
    return message;
  }

  // A send that began in a pause is not followed to its end.
  Message post(Message message) {
    message.posted = message.kind == Message::Kind::none ? 0 : call_.entered;
    if (message.kind >= Message::Kind::receive)
      call_.write(Event::ask, message.communicator, message.peer, message.tag + 1);
    if (message.kind != Message::Kind::send) return message;
    if (!call_.counts(Event::send, message.communicator, message.peer, message.tag)) message.posted = 0;
    call_.write(Event::send, message.communicator, message.peer, message.tag, message.bytes);
    return message;
  }

  void note_end(Message message, char statuses, int at) {
    if (message.posted == 0) return;
    if (needs_status(message) && (awaited_statuses_ || !call_.ignores_statuses(statuses))) {
      const MPI_Status status = awaited_statuses_ ? awaited_statuses_[at] : call_.status(statuses, at);
      int was_cancelled = 0;
      if (has_cancelled() && !call_.has('c')) mpi.test_cancelled(&status, &was_cancelled);
      if (was_cancelled != 0) {
        write_cancelled(message);
        return;
      }
      if (message.kind == Message::Kind::receive) take_from_status(status, message);
    }
    UnseenReceives& unseen = call_.process.unseen_receives;
    if (message.kind == Message::Kind::send) {
      write_end(Event::sent, message);
    } else if (message.kind == Message::Kind::known_receive) {
      if (unseen.are_any()) [[unlikely]] {
        while (const std::optional<Message> earlier = unseen.take_before(message)) write_end(Event::receive, *earlier);
      }
      write_end(Event::receive, message);
    } else if (message.kind == Message::Kind::collective) {
      write_end(Event::collective_end, message);
    } else {
      unseen.add(message);
    }
  }

  [[gnu::noinline]] void write_cancelled(const Message& message) {
    write_end(Event::withdrawn, message);
    if (message.kind != Message::Kind::send) return;
    call_.process.journal.define(layout::Definition::unsent,
                                 Payload(message.communicator, message.peer, message.tag, message.posted));
  }

  void write_end(Event event, const Message& message) {
    if (event == Event::receive && !call_.counts(event, message.communicator, message.peer, message.tag)) return;
    const Ticks ago = call_.entered - std::min(call_.entered, message.posted);
    call_.write(event, message.communicator, message.peer, message.tag, message.bytes, ago);
  }

  static void take_from_status(const MPI_Status& status, Message& message) {
    if (status.MPI_SOURCE < 0) return;
    int few = 0;
    mpi.get_count(&status, mpi.byte, &few);
    MPI_Count received = few;
    if (few == MPI_UNDEFINED) mpi.get_elements(&status, mpi.byte, &received);
    message.kind = Message::Kind::known_receive;
    message.peer = static_cast<std::uint32_t>(status.MPI_SOURCE) + 1;
    message.tag = static_cast<std::uint32_t>(status.MPI_TAG);
    message.bytes = static_cast<std::uint64_t>(std::max<MPI_Count>(received, 0));
  }

  int request_count() const {
    if (call_.has('Q')) return 1;
    if (call_.is_null('q')) return 0;
    return call_.has('k') ? std::max(call_.number('k'), 0) : 1;
  }

  // Such as a read from a file. MPI also calls a null or inactive request done, and an inspected one again and again.
  bool is_other_work(MPI_Request handle, const Message& message) const {
    return handle != mpi.no_request && message.is_persistent == 0 && !only_inspects();
  }

  void note_ends(std::span<const Awaited> awaited, char statuses) {
    const char indices = call_.has('i') ? 'i' : 'x';
    const bool names_some = call_.has(indices);
    int done = static_cast<int>(awaited.size());
    if (names_some) done = indices == 'i' ? 1 : call_.output('d');
    const int first = names_some ? first_index(awaited, indices, done) : 0;
    for (int at = 0; at < done; ++at) {
      const auto request = static_cast<std::size_t>(names_some ? call_.output(indices, at) - first : at);
      if (request >= awaited.size()) continue;
      const auto& [handle, message] = awaited[request];
      if (message.posted != 0) note_end(requests_.end(handle, message), statuses, at);
      if (message.posted != 0 || is_other_work(handle, message)) call_.has_found = true;
    }
  }

  // Fortran counts from 1, but MPICH 4.0's mpi_f08 counts from 0. It shows in which requests are gone.
  int first_index(std::span<const Awaited> awaited, char indices, int done) const {
    for (int at = 0; IsFortran && !only_inspects() && at < done; ++at) {
      const int request = call_.output(indices, at) - 1;
      if (static_cast<std::size_t>(request) >= awaited.size()) return 0;
      const auto& [handle, message] = awaited[static_cast<std::size_t>(request)];
      if (handle == mpi.no_request ||
          (message.posted != 0 && message.is_persistent == 0 && call_.request('q', request) == handle))
        return 0;
    }
    return IsFortran ? 1 : 0;
  }

  [[gnu::noinline]] void forget_ended(std::span<const Awaited> awaited) {
    for (int at = 0; const auto& [handle, message] : awaited) {
      if (call_.request('q', at++) != handle) call_.process.unseen_receives.add(requests_.end(handle, message));
    }
  }

  Call<IsFortran>& call_;
  Requests& requests_;
  const MPI_Status* awaited_statuses_ = nullptr;
};

}  // namespace ranksight::probe
