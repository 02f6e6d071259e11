#pragma once

#include <string>

#include "render/answer.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// The command that shows a finding, ready for a shell. `inputs` are as the user named them.
std::string command_line(const Finding& finding, std::span<const std::string> inputs);

// The findings and notes.
void print_verdict(const Verdict& verdict, std::span<const std::string> inputs, Page& page);

// Efficiencies, waits, the critical path and GPU use.
void print_verdict_tables(const Verdict& verdict, const Top& top, Page& page);

void write_verdict(const Verdict& verdict, std::span<const std::string> inputs, std::size_t most, JsonWriter& json);

}  // namespace ranksight
