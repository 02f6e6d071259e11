// The only door to libmicrohttpd.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "apps/serve/clients.hpp"

struct MHD_Daemon;  // NOLINT(readability-identifier-naming): libmicrohttpd's

namespace ranksight {

struct Request {
  std::string path;
  std::map<std::string, std::string, std::less<>> query{};
  std::function<bool()> is_abandoned{};  // whether the client has hung up
  std::function<void()> make_room{};     // to be called just before an answer is made that may be large
};

struct Response {
  unsigned status = 200;
  std::string type = "application/json";
  std::string body{};
};

Response refusal(unsigned status, const std::string& why);

struct Address {
  std::uint16_t port = 0;     // on loopback; 0 for any
  std::string socket_path{};  // if not empty, a Unix socket instead
};

// Only GET requests that have the token and a local Host reach `handle`, each on a thread of its own.
class HttpServer {
 public:
  using Handler = std::function<Response(const Request&)>;

  // Throws Error.
  HttpServer(const Address& address, Handler handle);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  std::uint16_t port() const { return port_; }
  const std::string& token() const { return token_; }

  // What an inline script or style of a page must carry.
  const std::string& nonce() const { return nonce_; }

  const Handler& handler() const { return handle_; }
  Clients& clients() { return clients_; }

 private:
  Handler handle_;
  std::string token_;
  std::string nonce_;
  std::string socket_path_;
  std::uint16_t port_ = 0;
  Clients clients_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace ranksight
