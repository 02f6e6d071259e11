// The flaws that many formats share.
#pragma once

#include "base/diagnostics.hpp"

namespace ranksight::flaws {

constexpr Flaw damaged_record{"damaged_record", "damaged record", "skipped"};
constexpr Flaw cut_file{"cut_file", "file", "cut short; all before the cut is kept"};
constexpr Flaw overlap{"overlapping_states", "overlap", "of states that do not nest; each state is kept whole"};
constexpr Flaw unclosed_state{"unclosed_state", "state", "never closed, so ended at the last recorded time"};
constexpr Flaw stray_end{"end_without_begin", "end", "without a begin skipped"};
constexpr Flaw time_reversed{"time_reversed", "record", "earlier than the one before, so moved up to it"};
constexpr Flaw unknown_peer{"unknown_peer", "transfer", "whose peer's rank is unknown left out of the traffic"};

}  // namespace ranksight::flaws
