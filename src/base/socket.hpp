// Sockets. Every failure is an Error.
#pragma once

#include <sys/types.h>

#include <optional>

#include "base/file.hpp"

namespace ranksight {

// On an IPv4 address. Port 0 is any that is free.
File listen_on(const std::string& address, std::uint16_t port);
std::uint16_t port_of(const File& listener);

// Of an accepted IPv4 connection. Empty if the other end is on another host, or has been closed.
std::optional<uid_t> user_at_other_end(const File& connection);

// A new Unix socket that only this user can reach.
File listen_at(const std::string& path);

}  // namespace ranksight
