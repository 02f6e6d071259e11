// The JSON around the events.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <tuple>
#include "model/ids.hpp"

namespace ranksight::chrome {

struct Header {
  std::optional<Rank> rank;
  std::optional<Rank> world_size;
  std::optional<Time> base_time;
  std::string host;
  bool is_pytorch = false;
  bool is_own_export = false;
  bool has_trace_keys = false;  // that other JSON is unlikely to have
  bool is_mixed = false;        // it gave two ranks or two base times

  static auto members(auto& self) {
    return std::tie(self.rank, self.world_size, self.base_time, self.host, self.is_pytorch, self.is_own_export,
                    self.has_trace_keys, self.is_mixed);
  }
};

// A rank, if `text` is a number that can be one.
std::optional<Rank> parse_rank(std::string_view text);

// Passes over text of any size in any pieces, and keeps the few values that matter.
class Envelope {
 public:
  enum class Stop {
    none,
    trace_events,  // after the bracket that opens "traceEvents"
    bare_array,    // after a bracket outside any object
    lone_event,    // inside an object that turns out to be an event; `opening` has its text so far
  };

  // Takes text off the front of `text` until events begin. When they have ended, it goes on from there.
  Stop skip(std::string_view& text);

  const Header& header() const { return header_; }
  const std::string& opening() const { return opening_; }
  bool is_open() const { return depth_ > 0; }

 private:
  void take_in_string(char c);
  Stop take(char c);
  Stop take_key();
  void take_value();
  void keep(char c);

  Header header_;
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
  std::string token_;  // the start of the latest string or number
  std::string outer_key_;
  std::string inner_key_;
  std::string opening_;
};

}  // namespace ranksight::chrome
