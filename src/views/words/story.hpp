#pragma once

#include "engine/report.hpp"
#include "views/words/wording.hpp"

namespace ranksight {

// A report's verdict in words: that of its trace, and then that of its fabric test.
struct Story {
  std::vector<Wording> findings;
  std::vector<std::string> notes;
  std::string summary;  // the first sentence, which stands in the place of findings where there are none
  bool is_all_clear = false;
};

Story story_of(const Report& report);

}  // namespace ranksight
