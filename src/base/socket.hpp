// Listening sockets. Every failure is an Error.
#pragma once

#include "base/file.hpp"

namespace ranksight {

// On an IPv4 address. Port 0 is any that is free.
File listen_on(const std::string& address, std::uint16_t port);
std::uint16_t port_of(const File& listener);

// A new Unix socket that only this user can reach.
File listen_at(const std::string& path);

}  // namespace ranksight
