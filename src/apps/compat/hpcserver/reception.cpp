#include "apps/compat/hpcserver/reception.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <utility>
#include <vector>

#include "apps/compat/hpcserver/conversation.hpp"
#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/socket.hpp"

namespace ranksight::hpcserver {
namespace {

constexpr std::size_t most_waiting = 64;

// The least size of a first message that starts so. OPEN has a version, and the length of a path before the path.
std::size_t first_message_size(std::string_view start) {
  constexpr std::size_t command_size = 4;
  constexpr std::size_t path_at = 10;
  if (!start.starts_with("OPEN")) return command_size;
  return start.size() < path_at ? path_at : path_at + load_big<std::uint16_t>(&start[path_at - 2]);
}

}  // namespace

Caller Reception::next_viewer() {
  while (!viewer_) attend(-1, 0);
  return *std::exchange(viewer_, std::nullopt);
}

void Reception::wait_for(const File& socket, short events) {
  while (!attend(socket.descriptor(), events)) {
    if (viewer_) throw Superseded();
  }
}

Caller Reception::next_caller_at(const File& listener) {
  while (true) {
    wait_for(listener, POLLIN);
    if (std::optional<Caller> caller = admit(listener)) return std::move(*caller);
  }
}

// Waits for anything to happen, and tells whether `socket` is ready.
bool Reception::attend(int socket, short events) {
  std::vector<pollfd> all = {{socket, events, 0}, {listener_.descriptor(), POLLIN, 0}};
  for (const Caller& caller : waiting_) all.push_back({caller.socket.descriptor(), POLLIN, 0});
  if (::poll(all.data(), all.size(), -1) < 0 && errno != EINTR)
    throw Error(fmt::format("cannot wait for a client: {}.", last_system_error()));
  if (all[0].revents != 0) return true;
  for (std::size_t at = 2; Caller & caller : std::exchange(waiting_, {})) {
    if (all[at++].revents == 0 || listen_to(caller)) waiting_.push_back(std::move(caller));
  }
  if (std::optional<Caller> caller = all[1].revents != 0 ? admit(listener_) : std::nullopt)
    waiting_.push_back(std::move(*caller));
  if (waiting_.size() > most_waiting) waiting_.pop_front();
  return false;
}

std::optional<Caller> Reception::admit(const File& listener) {
  File socket(::accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK), "the connection");
  if (socket.descriptor() < 0) return std::nullopt;
  const std::optional<uid_t> user = user_at_other_end(socket);
  if (user == ::geteuid()) return Caller{std::move(socket)};
  tell_once(user ? fmt::format("user {} was turned away: only the user who started hpcserver is served.", *user)
                 : "a connection was turned away, because no user of this host holds its other end. From another "
                   "machine, use a tunnel that ends here: ssh -N -L PORT:127.0.0.1:PORT HOST");
  return std::nullopt;
}

// Whether it has to go on waiting.
bool Reception::listen_to(Caller& caller) {
  std::string more(first_message_size(caller.said) - caller.said.size(), '\0');
  const ssize_t got = ::recv(caller.socket.descriptor(), more.data(), more.size(), 0);
  if (got <= 0) return got < 0 && errno == EAGAIN;
  caller.said.append(more, 0, static_cast<std::size_t>(got));
  if (caller.said.size() < first_message_size(caller.said)) return true;
  if (caller.said.starts_with("OPEN") || caller.said == "DONE") {
    viewer_ = std::move(caller);
  } else {
    tell_once("a connection was closed, because it did not start as hpctraceviewer does.");
  }
  return false;
}

void Reception::tell_once(const std::string& text) {
  if (told_.insert(text).second) tell(text);
}

}  // namespace ranksight::hpcserver
