#include "apps/serve/clients.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace ranksight {

Clients::Client& Clients::enter(int socket, Phase phase) {
  Client& client = clients_[socket];
  client.phase = phase;
  client.since = ++events_;
  return client;
}

// Its thread then ends it. Without lingering, the kernel too forgets what was not sent.
void Clients::drop(int socket, Client& client) {
  const linger not_at_all{1, 0};
  ::setsockopt(socket, SOL_SOCKET, SO_LINGER, &not_at_all, sizeof not_at_all);
  ::shutdown(socket, SHUT_RDWR);
  client.is_dropped = true;
}

// Those without the token can only push out each other.
void Clients::keep_few(int newcomer) {
  const bool is_admitted = clients_[newcomer].is_admitted;
  std::vector<std::tuple<Phase, std::uint64_t, int>> rivals;
  for (const auto& [socket, client] : clients_) {
    if (socket != newcomer && !client.is_dropped && client.is_admitted == is_admitted)
      rivals.emplace_back(client.phase, client.since, socket);
  }
  if (rivals.size() < most_of_a_kind) return;
  const int loser = std::get<int>(std::ranges::min(rivals));
  drop(loser, clients_[loser]);
}

void Clients::add(int socket) {
  const std::scoped_lock lock(mutex_);
  enter(socket, Phase::idle);
  keep_few(socket);
}

void Clients::remove(int socket) {
  const std::scoped_lock lock(mutex_);
  clients_.erase(socket);
  answers_changed_.notify_all();
}

void Clients::admit(int socket) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(enter(socket, Phase::waiting).is_admitted, true)) keep_few(socket);
}

void Clients::make_room() {
  std::unique_lock lock(mutex_);
  answers_changed_.wait(lock, [this] {
    std::size_t held = 0;
    std::size_t wanted = 0;
    std::map<std::uint64_t, int> senders;  // the oldest answer first
    for (const auto& [socket, client] : clients_) {
      held += client.bytes;
      if (client.is_dropped || client.phase != Phase::sending || client.bytes == 0) continue;
      wanted += client.bytes;
      senders.emplace(client.since, socket);
    }
    for (const auto& [since, socket] : senders) {
      if (wanted <= most_unsent_bytes) break;
      wanted -= clients_[socket].bytes;
      drop(socket, clients_[socket]);
    }
    return held <= most_unsent_bytes;
  });
}

void Clients::reserve(int socket, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  clients_[socket].bytes = bytes;
}

std::string& Clients::hold(int socket, std::string answer) {
  const std::scoped_lock lock(mutex_);
  Client& client = enter(socket, Phase::sending);
  client.bytes = client.is_admitted ? answer.size() : 0;  // a refusal is too small to count
  client.answer = std::move(answer);
  answers_changed_.notify_all();
  return client.answer;
}

void Clients::release(int socket) {
  const std::scoped_lock lock(mutex_);
  Client& client = enter(socket, Phase::idle);
  std::string().swap(client.answer);
  client.bytes = 0;
  answers_changed_.notify_all();
}

}  // namespace ranksight
