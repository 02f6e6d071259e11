#pragma once

#include "analysis/census.hpp"
#include "render/answer.hpp"

namespace ranksight {

Answer info_answer(const Census& census, const Trace& trace, const Top& top);

// The figures of the whole run, without its lanes.
void describe_run(Fields& fields, const Census& census, const Trace& trace);

// "otf2: 6 ranks on 1 host, 1.20 s, 312 calls, 80 messages"
std::string run_summary(const Census& census, const Trace& trace);

}  // namespace ranksight
