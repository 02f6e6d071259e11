#pragma once

#include "causes/ledger.hpp"

namespace ranksight {

// "uneven work", for a legend.
std::string_view label_of(Cause cause);

// What is outside the judged span. Empty if nothing is.
std::string set_aside_sentence(const Ledger& ledger);

// "8 workers for 12.0 s"
std::string workers_text(const Ledger& ledger);

// The useful time, and then the losses that round to something, the largest first.
std::vector<Cause> causes_to_show(const Ledger& ledger);

}  // namespace ranksight
