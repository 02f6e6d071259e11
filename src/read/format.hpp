#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/input.hpp"
#include "read/reading.hpp"

namespace ranksight {

// What a recognised file is worth beside others.
enum class Standing : std::uint8_t {
  trace,
  own_export,  // `ranksight export` wrote it, so it is a whole run and no part of another
  blank,       // valid, but with so little in it that any program may have written it
};

// For `Format::owner_in_name`.
using OwnerInName = std::string (*)(const Input& input);

struct Format {
  std::string_view name;

  // By `Input::head`, never by the file's name.
  bool (*recognises)(const Input& input);

  // Reads the recognised files as one job, and leaves the lane table sealed. Throws Error if they cannot be used.
  void (*read)(std::span<const Input> inputs, Reading& reading);

  // The further files that `read` opens for a recognised one. A change in any of them makes a cached index stale.
  std::vector<std::string> (*companions)(const Input& input) = nullptr;

  // Made from a trace, so passed over in a folder that holds a trace too.
  bool is_derived = false;

  // Whether the file can change without its size or date doing so, which keeps it out of the cache.
  bool (*may_grow)(const Input& input) = nullptr;

  // Whether `read` shares its work out among a team; see sharing.hpp. If not, the leader reads alone.
  bool is_shared_out = false;

  // Whether the leader reads this input alone all the same.
  bool (*is_read_alone)(const Input& input) = nullptr;

  // With `Input::head` at hand.
  Standing (*standing)(const Input& input) = nullptr;

  // Whose the file is, where only its path tells; else empty. Equal files of different owners are no copies.
  OwnerInName owner_in_name = nullptr;

  // The format that this one is converted from. Of two such files with one stem, the original is read.
  std::string_view converted_from{};

  // Whether its annotations take so long to keep that the cache gets them only once a command shows them.
  bool has_bulky_details = false;
};

}  // namespace ranksight
