#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace ranksight {

// The open connections of a server and their unsent answers, both bounded. Room is always made by closing an older
// connection, so those that are idle or have stopped reading never keep a new one out. Any thread may call.
class Clients {
 public:
  // Of those that have shown the token, and again of those that have not.
  static constexpr unsigned most_of_a_kind = 128;
  static constexpr std::size_t most_unsent_bytes = std::size_t{128} << 20U;

  // A connection is known by its socket, which must stay open until `remove`.
  void add(int socket);
  void remove(int socket);

  // It has shown the token, and waits for an answer.
  void admit(int socket);

  // Returns once the unsent answers are within their bound. Call it just before making another.
  void make_room();

  // Counts an answer that is not ready to be sent yet.
  void reserve(int socket, std::size_t bytes);

  // Keeps the answer until `release`.
  std::string& hold(int socket, std::string answer);
  void release(int socket);

 private:
  enum class Phase { idle, sending, waiting };  // in the order in which they are given up

  struct Client {
    std::uint64_t since = 0;  // when it entered its phase, in the order of events
    Phase phase = Phase::idle;
    bool is_admitted = false;
    bool is_dropped = false;
    std::size_t bytes = 0;
    std::string answer{};
  };

  Client& enter(int socket, Phase phase);
  void keep_few(int newcomer);
  static void drop(int socket, Client& client);

  std::mutex mutex_;
  std::condition_variable answers_changed_;
  std::map<int, Client> clients_;
  std::uint64_t events_ = 0;
};

}  // namespace ranksight
