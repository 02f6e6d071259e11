#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>

#include "base/file.hpp"

namespace ranksight::hpcserver {

struct Caller {
  File socket;
  std::string said{};  // what has been read from it so far
};

// Another viewer has come, and takes the place of the one being served.
class Superseded : public std::exception {};

// Lets in this user's viewers and nobody else's. A connection counts only once its first message is whole, so one that
// is idle or stalled keeps no other out.
class Reception {
 public:
  explicit Reception(const File& listener) : listener_(listener) {}

  Caller next_viewer();

  // Until `socket` has one of poll's `events`, or fails. Throws Superseded.
  void wait_for(const File& socket, short events);

  // This user's next connection to another port. Throws Superseded.
  Caller next_caller_at(const File& listener);

 private:
  bool attend(int socket, short events);
  std::optional<Caller> admit(const File& listener);
  bool listen_to(Caller& caller);
  void tell_once(const std::string& text);

  const File& listener_;
  std::deque<Caller> waiting_;  // the oldest first
  std::optional<Caller> viewer_;
  std::set<std::string> told_;
};

}  // namespace ranksight::hpcserver
