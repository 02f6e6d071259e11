#include "apps/compat/hpcserver/wire.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace ranksight::hpcserver {

std::string Connection::take(std::size_t size) {
  std::string bytes(size, '\0');
  std::size_t done = caller_.said.copy(bytes.data(), size);
  caller_.said.erase(0, done);
  while (done < size) {
    reception_.wait_for(caller_.socket, POLLIN);
    const ssize_t got = ::recv(caller_.socket.descriptor(), &bytes[done], size - done, 0);
    if (got == 0 || (got < 0 && errno != EAGAIN)) throw HungUp();
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  return bytes;
}

void Connection::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(caller_.socket.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    } else if (errno == EAGAIN) {
      reception_.wait_for(caller_.socket, POLLOUT);
    } else {
      throw HungUp();
    }
  }
}

}  // namespace ranksight::hpcserver
