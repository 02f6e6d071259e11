#pragma once

#include <string>
#include <vector>

#include "model/trace.hpp"

namespace ranksight {

// The function with just this name, or every one in whose name a Perl-style pattern matches. Throws UsageError for a
// pattern that is not one.
std::vector<FunctionId> functions_named(const FunctionTable& functions, const std::string& name, bool is_pattern);

// A few names that contain `name` in any letter case, for one that was not found.
std::vector<std::string> similar_names(const FunctionTable& functions, const std::string& name);

}  // namespace ranksight
