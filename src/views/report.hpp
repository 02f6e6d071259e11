#pragma once

#include "engine/report.hpp"
#include "render/answer.hpp"

namespace ranksight {

// Its CSV is the profile, or of a fabric test the hosts.
Answer report_answer(const Report& report, const Trace& trace, const Top& top);

}  // namespace ranksight
