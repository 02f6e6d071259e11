// The processes that run one command together.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/encoding.hpp"
#include "base/workspace.hpp"

namespace ranksight {

// Carries messages between processes, in order for each pair.
class Transport {
 public:
  virtual ~Transport() = default;

  // Returns at once. The message is sure to leave only by `finish_sends`, which must come before the next to that
  // process.
  virtual void send(std::size_t to, std::string bytes) = 0;
  virtual std::string receive(std::size_t from) = 0;
  virtual void finish_sends() = 0;
};

// Ends the part of a follower that has no more to do.
class Dismissed : public std::exception {};

// All members call each function in the same order, one thread at a time. Process 0 leads, and the others follow.
class Team {
 public:
  Team() = default;
  Team(Transport& transport, std::size_t size, std::size_t index)
      : transport_(&transport), size_(size), index_(index) {}

  static Team& alone();

  std::size_t size() const { return size_; }
  std::size_t index() const { return index_; }
  bool is_alone() const { return size_ == 1; }
  bool leads() const { return index_ == 0; }

  // The leader goes on alone. A follower throws Dismissed.
  void disband();

  // Up a tree, to the leader. `take` is given the bytes that the later processes `make`, in their order.
  void send_up(const std::function<std::string()>& make, const std::function<void(std::string_view)>& take);

  // Down a tree, from one to all.
  void send_down(const std::function<std::string()>& make, const std::function<void(std::string_view)>& take,
                 std::size_t from = 0);

  // From each to each other.
  void exchange(const std::function<std::string(std::size_t to)>& make,
                const std::function<void(std::size_t from, std::string_view)>& take);

  // Only these two call it.
  void pass(std::size_t from, std::size_t to, const std::function<std::string()>& make,
            const std::function<void(std::string_view)>& take);

  template <class Value>
  void broadcast_from(std::size_t from, Value& value) {
    send_down([&] { return encoded(value); }, [&](std::string_view bytes) { decode(bytes, value); }, from);
  }

  template <class Value>
  void broadcast(Value& value) {
    broadcast_from(0, value);
  }

  // Only the leader's value becomes the whole. merge(ours, theirs) must be associative.
  template <class Value, class Merge>
  void merge_up(Value& value, Merge merge) {
    send_up([&] { return encoded(value); },
            [&](std::string_view bytes) {
              Value theirs{};
              decode(bytes, theirs);
              merge(value, theirs);
            });
  }

  template <class Value, class Merge>
  void merge_all(Value& value, Merge merge) {
    merge_up(value, merge);
    broadcast(value);
  }

  // Place by place, of lists that are equally long.
  template <class List, class Merge>
  void merge_each(List& items, Merge merge) {
    if (is_alone()) return;
    std::vector<typename List::value_type> all(items.begin(), items.end());
    merge_all(all, [&](auto& ours, const auto& theirs) {
      for (std::size_t at = 0; at < ours.size(); ++at) merge(ours[at], theirs[at]);
    });
    std::ranges::move(all, items.begin());
  }

  // The leader gets the lists of all, in the order of the processes.
  template <class List>
  void join_up(List& items) {
    merge_up(items, [](List& ours, List& theirs) {
      ours.insert(ours.end(), std::make_move_iterator(theirs.begin()), std::make_move_iterator(theirs.end()));
    });
  }

  template <class List>
  void join_all(List& items) {
    join_up(items);
    broadcast(items);
  }

  template <class Number>
  Number sum(Number number) {
    merge_all(number, [](Number& ours, Number theirs) { ours += theirs; });
    return number;
  }

  bool any(bool holds) { return sum(holds ? 1U : 0U) > 0; }
  void wait_for_all() { any(false); }

 private:
  Transport* transport_ = nullptr;
  std::size_t size_ = 1;
  std::size_t index_ = 0;
};

inline Team& team_of(const Workspace& workspace) { return workspace.team ? *workspace.team : Team::alone(); }

}  // namespace ranksight
