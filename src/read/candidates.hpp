// What the arguments hold, and which of it is the job.
#pragma once

#include <string>
#include <vector>

#include "read/job.hpp"
#include "read/unreadable.hpp"

namespace ranksight {

// A recognised file.
struct Candidate {
  Input input;
  const Format* format;
  Standing standing;
};

bool is_fabric_test(const Candidate& candidate);

// A file that is no trace. Most are nothing to speak of: only its name can tell whether it should have been one.
struct Stray {
  enum class Kind : std::uint8_t {
    foreign,  // it holds something else
    vacant,   // it holds nothing
    sealed,   // what it holds cannot be seen
  };

  std::string path;
  Kind kind;
  std::string why;                    // as in PassedOver
  std::optional<Unreadable> known{};  // what a foreign one is
};

// There is at least one candidate. Throws Error if they are not of one job.
Job choose_job(std::span<const Candidate> candidates, std::vector<Stray> strays);

}  // namespace ranksight
