// What the names of a sampled frame, its file and its module tell.
#pragma once

#include <string>
#include <string_view>

namespace ranksight::recording {

enum class Provenance : std::uint8_t {
  program,
  library,  // one whose inside a user does not change
  system,   // the C library and its like, which also start programs and threads
  openmp,
};

Provenance provenance_of_module(std::string_view path);

// Of a header or a script.
bool is_library_source(std::string_view path);

// For a runtime that is linked into the program.
bool is_openmp_function(std::string_view name);

// Of a library's function: it turns numbers into text, or back.
bool is_formatting(std::string_view name);

// Without parameters and a compiler's endings. `file` names a parallel region that has no other name.
std::string plain_function_name(std::string_view name, std::string_view file);

constexpr std::string_view region_ending = " (parallel region)";

}  // namespace ranksight::recording
