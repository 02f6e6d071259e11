#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/id_map.hpp"
#include "read/format.hpp"

namespace ranksight {

// A file that is not read, although the user may take it for a part of the run.
struct PassedOver {
  enum class Kind : std::uint8_t {
    derived,   // it was made from a trace
    unusable,  // nothing can be had from it
    lost,      // the same, and its name is like those of the job's files, so a part of the run was in it
  };

  std::string path;
  Kind kind;
  std::string why;  // follows the path: "is empty"
};

// The files of one run, all in one format.
struct Job {
  const Format* format = nullptr;
  std::vector<Input> inputs;

  // A fabric test that was named beside the run.
  const Format* test_format = nullptr;
  std::vector<Input> tests;

  std::vector<PassedOver> passed_over;

  // Starts the progress and names the format in the trace. Copies among the files count once. Returns the way from
  // this process's ids to the leader's.
  IdMap read(Reading& reading) const;

  // `read` does this too.
  void note_passed_over(Diagnostics& diagnostics) const;
};

// Gives a folder with the members of a tar or zip file.
using Unpack = std::function<std::string(const Input& archive)>;

// Each argument is a file, a folder, a pattern with % for the rank, or "-"; with `unpack`, also a tar or zip file.
// Throws Error for one that holds no trace.
Job find_job(std::span<const std::string> arguments, std::span<const Format> formats, const Unpack& unpack = {});

}  // namespace ranksight
