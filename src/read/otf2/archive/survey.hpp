// libotf2 does not notice where a file ends: past a cut it decodes whatever its buffer held before, and may never stop.
// So each file's framing is walked first, and libotf2 is asked for no more records than are there.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ranksight::otf2 {

enum class FileKind : std::uint8_t { definitions, events };
enum class FileState : std::uint8_t { whole, missing, cut, damaged };

struct Survey {
  FileState state = FileState::whole;
  std::uint64_t records = 0;  // before the first flaw
  bool may_cancel = false;    // a request
};

// Whether an anchor is too short for what it announces. libotf2 would work through billions of absent properties.
bool is_broken_anchor(const std::string& path);

// `buffer` is scratch space. Throws Error if the file is there but cannot be read.
Survey survey_file(const std::string& path, FileKind kind, std::uint64_t chunk_size, std::vector<char>& buffer);

}  // namespace ranksight::otf2
