// Reading one file on many threads.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/input.hpp"
#include "read/reading.hpp"

namespace ranksight {

// This many bytes can be read after the end of any text that these functions hand out.
constexpr std::size_t shard_padding = 64;

// Works on one shard at a time, and is then used for another.
class ShardParser {
 public:
  virtual ~ShardParser() = default;

  // On any thread, in any order. The text stays valid until `deliver` returns.
  virtual void parse(std::string_view text) = 0;

  // One shard at a time, in the order of the input: the place for state that crosses the cuts.
  virtual void stitch() = 0;

  // On any thread again.
  virtual void deliver() {}
};

using MakeShardParser = std::function<std::unique_ptr<ShardParser>()>;

// Cuts the input anywhere, every `reading.shard_bytes`. A gzipped file or a pipe is decoded by one thread at a time.
void read_shards(const Input& input, Reading& reading, const MakeShardParser& make_parser);

// Cuts the input between lines. Each text ends in a newline, except a last line that has none, which comes alone.
// A byte-order mark is dropped, and so is the rest of a line past `longest_line`.
void read_line_shards(const Input& input, Reading& reading, const MakeShardParser& make_parser);

constexpr std::size_t longest_line = std::size_t{16} << 20U;

}  // namespace ranksight
