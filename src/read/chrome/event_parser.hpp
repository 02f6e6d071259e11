// The only door to simdjson.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/sink.hpp"
#include "read/chrome/events.hpp"

namespace ranksight::chrome {

// A worker's buffers for parsing.
class EventParser {
 public:
  explicit EventParser(const Needs& needs);
  ~EventParser();

  // Adds events that are separated by commas or stand one to a line. False, with none added, if `text` is anything
  // else.
  bool parse(std::string_view text, EventBatch& batch);

  // The same without a copy, for text after which `shard_padding` bytes can be read.
  bool parse_padded(std::string_view text, EventBatch& batch);

  // What a JSON string stands for, until the next call. Empty if `token` is no valid string.
  std::optional<std::string_view> string_of(std::string_view token);

 private:
  class Parsers;

  std::unique_ptr<Parsers> parsers_;
};

}  // namespace ranksight::chrome
