#include "base/socket.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/error.hpp"

namespace ranksight {
namespace {

template <class SocketAddress>
void bind_and_listen(const File& socket, const SocketAddress& address, std::string_view advice) {
  if (::bind(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket.descriptor(), SOMAXCONN) != 0) {
    throw Error(fmt::format("cannot listen on {}: {}. {}", socket.label(), last_system_error(), advice));
  }
}

}  // namespace

File listen_on(const std::string& address, std::uint16_t port) {
  sockaddr_in place{};
  place.sin_family = AF_INET;
  place.sin_port = htons(port);
  if (::inet_pton(AF_INET, address.c_str(), &place.sin_addr) != 1)
    throw UsageError(fmt::format("'{}' is not an IPv4 address, such as 127.0.0.1.", address));
  File socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), fmt::format("{}:{}", address, port));
  const int on = 1;
  ::setsockopt(socket.descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  ::setsockopt(socket.descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  bind_and_listen(socket, place, "Name another port, or 0 for any.");
  return socket;
}

std::uint16_t port_of(const File& listener) {
  sockaddr_in place{};
  socklen_t size = sizeof place;
  ::getsockname(listener.descriptor(), reinterpret_cast<sockaddr*>(&place), &size);
  return ntohs(place.sin_port);
}

// Asks the kernel for the socket whose addresses mirror this one's; see sock_diag(7).
std::optional<uid_t> user_at_other_end(const File& connection) {
  sockaddr_in own{};
  sockaddr_in other{};
  socklen_t size = sizeof own;
  if (::getsockname(connection.descriptor(), reinterpret_cast<sockaddr*>(&own), &size) != 0 ||
      ::getpeername(connection.descriptor(), reinterpret_cast<sockaddr*>(&other), &size) != 0)
    return std::nullopt;
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } question{{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0}, {AF_INET, IPPROTO_TCP, 0, 0, ~0U, {}}};
  question.body.id = {other.sin_port,
                      own.sin_port,
                      {other.sin_addr.s_addr},
                      {own.sin_addr.s_addr},
                      0,
                      {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
  struct {
    nlmsghdr header;
    inet_diag_msg found;
  } answer{};
  const File kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG), "sock_diag");
  if (kernel.descriptor() < 0 || ::send(kernel.descriptor(), &question, sizeof question, 0) < 0 ||
      ::recv(kernel.descriptor(), &answer, sizeof answer, 0) < 0) {
    throw Error(fmt::format("cannot learn whose a connection is: sock_diag: {}. Use `ranksight view` on this host.",
                            last_system_error()));
  }
  // Without such a socket the kernel may name a listening one. One that is closed has no inode, and seems to be root's.
  if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || answer.found.idiag_state == TCP_LISTEN ||
      answer.found.idiag_inode == 0)
    return std::nullopt;
  return answer.found.idiag_uid;
}

File listen_at(const std::string& path) {
  sockaddr_un place{};
  place.sun_family = AF_UNIX;
  if (path.size() >= sizeof place.sun_path) {
    throw Error(
        fmt::format("{}: a socket's path may have {} bytes. Name a shorter one.", path, sizeof place.sun_path - 1));
  }
  path.copy(static_cast<char*>(place.sun_path), path.size());
  File socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), path);
  ::fchmod(socket.descriptor(), S_IRUSR | S_IWUSR);  // the file that `bind` makes takes this mode
  bind_and_listen(socket, place, "Name a path that does not exist yet.");
  return socket;
}

}  // namespace ranksight
