#include "apps/serve/http.hpp"

#include <fmt/format.h>
#include <microhttpd.h>
#include <poll.h>
#include <unistd.h>
#include <zstd.h>

#include <random>

#include <utility>
#include "base/deflate.hpp"
#include "base/error.hpp"
#include "base/file_watch.hpp"
#include "base/json_text.hpp"
#include "base/socket.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

constexpr std::size_t longest_request = std::size_t{64} * 1024;
constexpr unsigned most_connections = 6 * Clients::most_of_a_kind;  // with those that are being closed
constexpr unsigned idle_seconds = 120;

constexpr std::string_view page_without_token = R"(<!DOCTYPE html>
<html lang="en"><meta name="color-scheme" content="light dark"><title>ranksight</title>
<h1>The token is missing or wrong</h1>
<p>Open the whole URL that <code>ranksight view</code> printed. Each start of it has a new token.
<p>To keep your view, put the new token in place of the old one in the address bar, and leave all after the # as it is.
</html>
)";

std::string random_hex() {
  std::random_device source("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

// In a time that does not tell how much of it is right.
bool is_token(std::string_view given, std::string_view token) {
  if (given.size() != token.size()) return false;
  int difference = 0;
  for (std::size_t at = 0; at < token.size(); ++at) difference |= given[at] ^ token[at];
  return difference == 0;
}

// With any port, since ssh may forward another.
bool is_local_host(std::string_view header) {
  const std::size_t colon = header.rfind(':');
  if (colon != std::string_view::npos && parse_integer<std::uint16_t>(header.substr(colon + 1)))
    header = header.substr(0, colon);
  return lower_case(header) == "localhost" || header == "127.0.0.1" || header == "[::1]";
}

std::string_view value_of(MHD_Connection* connection, MHD_ValueKind kind, const char* name) {
  const char* const value = ::MHD_lookup_connection_value(connection, kind, name);
  return value ? value : "";
}

int socket_of(MHD_Connection* connection) {
  return ::MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

MHD_Result add_argument(void* request, MHD_ValueKind /*kind*/, const char* name, const char* value) {
  static_cast<Request*>(request)->query[name] = value ? value : "";
  return MHD_YES;
}

Response response_to(HttpServer& server, MHD_Connection* connection, const char* path, std::string_view method) {
  if (!is_local_host(value_of(connection, MHD_HEADER_KIND, "Host"))) {
    return refusal(MHD_HTTP_FORBIDDEN,
                   "The Host header must be localhost or 127.0.0.1. From another machine, use ssh -L.");
  }
  if (!is_token(value_of(connection, MHD_GET_ARGUMENT_KIND, "token"), server.token())) {
    if (std::string_view(path) == "/")
      return {MHD_HTTP_FORBIDDEN, "text/html; charset=utf-8", std::string(page_without_token)};
    return refusal(MHD_HTTP_FORBIDDEN,
                   "The token is missing or wrong. Use the whole URL that `ranksight view` printed.");
  }
  if (method != "GET") return refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.");
  const int socket = socket_of(connection);
  server.clients().admit(socket);
  Request request{path};
  ::MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, &request);
  request.is_abandoned = [socket] {
    pollfd client{socket, POLLRDHUP, 0};
    return ::poll(&client, 1, 0) > 0;
  };
  request.make_room = [&server] { server.clients().make_room(); };
  try {
    Response response = server.handler()(request);
    server.clients().reserve(socket, response.body.size());
    refuse_changed_files();
    return response;
  } catch (const UsageError& error) {
    return refusal(MHD_HTTP_BAD_REQUEST, error.what());
  } catch (const std::exception& error) {
    return refusal(MHD_HTTP_INTERNAL_SERVER_ERROR, cause_of(error));
  }
}

// Gives the Content-Encoding, if any.
const char* compress_for(std::string_view accepted, std::string& body) {
  constexpr std::size_t least_worth_it = 512;
  if (body.size() < least_worth_it) return nullptr;
  if (contains(accepted, "zstd")) {
    std::string packed(::ZSTD_compressBound(body.size()), '\0');
    packed.resize(::ZSTD_compress(packed.data(), packed.size(), body.data(), body.size(), 1));
    body = std::move(packed);
    return "zstd";
  }
  if (!contains(accepted, "gzip")) return nullptr;
  body = deflated(body, Wrapping::gzip);
  return "gzip";
}

// NOLINTBEGIN(readability-non-const-parameter): the library fixes the signature
MHD_Result on_request(void* self, MHD_Connection* connection, const char* path, const char* method,
                      const char* /*version*/, const char* /*upload*/, std::size_t* upload_size, void** state) {
  // NOLINTEND(readability-non-const-parameter)
  // To answer at the first call, before the request has ended, would close the connection.
  if (!std::exchange(*state, self) && method == std::string_view("GET")) return MHD_YES;
  if (*upload_size > 0) return MHD_NO;
  HttpServer& server = *static_cast<HttpServer*>(self);
  Response answer = response_to(server, connection, path, method);
  const char* const encoding = compress_for(value_of(connection, MHD_HEADER_KIND, "Accept-Encoding"), answer.body);
  if (encoding) answer.body.shrink_to_fit();
  std::string& body = server.clients().hold(socket_of(connection), std::move(answer.body));
  const std::string policy = fmt::format(
      "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src 'self'; img-src data:; "
      "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
      server.nonce());
  const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> response(
      ::MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_PERSISTENT), ::MHD_destroy_response);
  for (const auto& [name, value] : {std::pair("Content-Type", answer.type.c_str()),
                                    {"Content-Encoding", encoding},
                                    {"Content-Security-Policy", policy.c_str()},
                                    {"X-Content-Type-Options", "nosniff"},
                                    {"Referrer-Policy", "no-referrer"},
                                    {"Cache-Control", "no-store"}}) {
    if (value) ::MHD_add_response_header(response.get(), name, value);
  }
  return ::MHD_queue_response(connection, answer.status, response.get());
}

void on_request_end(void* clients, MHD_Connection* connection, void** /*state*/, MHD_RequestTerminationCode /*why*/) {
  static_cast<Clients*>(clients)->release(socket_of(connection));
}

void on_connection(void* clients, MHD_Connection* connection, void** /*state*/, MHD_ConnectionNotificationCode event) {
  if (event == MHD_CONNECTION_NOTIFY_STARTED) {
    static_cast<Clients*>(clients)->add(socket_of(connection));
  } else {
    static_cast<Clients*>(clients)->remove(socket_of(connection));
  }
}

}  // namespace

Response refusal(unsigned status, const std::string& why) {
  return {.status = status, .body = fmt::format("{{\"error\": {}}}\n", json_string(why))};
}

HttpServer::HttpServer(const Address& address, Handler handle)
    : handle_(std::move(handle)), token_(random_hex()), nonce_(random_hex()), socket_path_(address.socket_path) {
  const File listener = socket_path_.empty() ? listen_on("127.0.0.1", address.port) : listen_at(socket_path_);
  if (socket_path_.empty()) port_ = port_of(listener);
  daemon_ = ::MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr,
                               nullptr, on_request, this, MHD_OPTION_LISTEN_SOCKET, ::dup(listener.descriptor()),
                               MHD_OPTION_CONNECTION_MEMORY_LIMIT, longest_request, MHD_OPTION_CONNECTION_LIMIT,
                               most_connections, MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                               MHD_OPTION_NOTIFY_CONNECTION, on_connection, &clients_, MHD_OPTION_NOTIFY_COMPLETED,
                               on_request_end, &clients_, MHD_OPTION_END);
  if (!daemon_) throw Error(fmt::format("the server cannot start: {}.", last_system_error()));
}

HttpServer::~HttpServer() {
  ::MHD_stop_daemon(daemon_);
  if (!socket_path_.empty()) ::unlink(socket_path_.c_str());
}

}  // namespace ranksight
