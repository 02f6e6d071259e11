#pragma once

#include <string>

#include "render/answer.hpp"
#include "views/words/story.hpp"

namespace ranksight {

// The command that shows a finding, ready for a shell. `inputs` are as the user named them.
std::string command_line(const Wording& finding, std::span<const std::string> inputs);

// The findings and notes.
void print_verdict(const Report& report, Page& page);

// Efficiencies, waits, the critical path and GPU use.
void print_verdict_tables(const Verdict& verdict, const Top& top, Page& page);

void write_ledger(const Ledger& ledger, JsonWriter& json);
void write_verdict(const Report& report, std::size_t most, JsonWriter& json);

}  // namespace ranksight
