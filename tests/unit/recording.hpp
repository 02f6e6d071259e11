// Keeps all that a reader sends, for tests to look at.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "read/reading.hpp"

namespace ranksight::testing {

struct LaneEvents {
  std::vector<Step> steps;
  std::vector<Overlap> overlaps;
  std::vector<Transfer> transfers;
};

struct Setup {
  std::size_t workers = 1;
  std::size_t shard_bytes = std::size_t{1} << 20U;
  std::uint64_t memory = std::uint64_t{1} << 30U;
};

struct Recording {
  Recording(const Setup& setup, const std::function<void(Reading&)>& read);

  // Reads files, whose format is recognised.
  Recording(const Setup& setup, const std::vector<std::string>& paths);

  // Sends the lanes on, as a reader would.
  void replay(Consumer& consumer) const;

  // Lanes, events and warnings by name and not by id, so that equal runs have equal text.
  std::string text() const;

  Trace trace;
  std::map<LaneId, LaneEvents> lanes;
};

// A file with these bytes, removed when the object goes.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view bytes);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Of a path below the repository's root.
std::string repository_path(std::string_view relative);
std::string file_bytes(const std::string& path);

}  // namespace ranksight::testing
