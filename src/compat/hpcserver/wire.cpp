#include "compat/hpcserver/wire.hpp"

#include <sys/socket.h>

namespace ranksight::hpcserver {

Connection::Connection(const File& listener)
    : socket_(::accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "the connection") {}

std::string Connection::take(std::size_t size) const {
  std::string bytes(size, '\0');
  if (size > 0 && ::recv(socket_.descriptor(), bytes.data(), size, MSG_WAITALL) != std::ssize(bytes)) throw HungUp();
  return bytes;
}

void Connection::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) throw HungUp();
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

}  // namespace ranksight::hpcserver
