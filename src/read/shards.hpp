// Reading one file on many threads, and on many processes.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/input.hpp"
#include "read/readers.hpp"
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

// For a file that several processes read together. Each process parses its share of the shards, and sends the others
// what concerns their lanes. Then all stitch every shard, each for its own lanes. A parser that neither writes nor
// adopts parts has been given text that every process parses.
class SharedShardParser : public ShardParser {
 public:
  // After `parse`, on the same thread, and while none stitches. One for each process; the own one is not used.
  virtual void write_parts(std::span<std::string> parts) = 0;

  // In place of `parse`. The bytes stay valid until `deliver` returns, and can be read as far past their end.
  virtual void adopt(std::string_view part) = 0;
};

template <class Parser>
using MakeParser = std::function<std::unique_ptr<Parser>()>;

// Cuts the input anywhere, every `reading.shard_bytes`. A gzipped file or a pipe is decoded by one thread at a time.
void read_shards(const Input& input, Reading& reading, const MakeParser<ShardParser>& make_parser);

// The same on the main thread of each of its readers. Each decodes all of a compressed file.
void read_shards(const Input& input, Reading& reading, const Readers& readers,
                 const MakeParser<SharedShardParser>& make_parser);

// Cuts the input between lines. Each text ends in a newline, except a last line that has none, which comes alone.
// A byte-order mark is dropped, and so is the rest of a line past `longest_line`.
void read_line_shards(const Input& input, Reading& reading, const MakeParser<ShardParser>& make_parser);
void read_line_shards(const Input& input, Reading& reading, const Readers& readers,
                      const MakeParser<SharedShardParser>& make_parser);

constexpr std::size_t longest_line = std::size_t{16} << 20U;

}  // namespace ranksight
