// What is worth a sentence, but is no finding.
#pragma once

#include "verdict/verdict.hpp"

namespace ranksight {

// On the ranks and the time that were not recorded.
void add_notes_on_gaps(const Verdict& verdict, std::vector<std::string>& notes);

// What the trace lacks, and how that weakens the verdict.
void add_notes_on_evidence(const Verdict& verdict, std::vector<std::string>& notes);

}  // namespace ranksight
