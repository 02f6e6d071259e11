// A trace may hold its job's environment and command line, and with them access tokens. The fields that are meant
// for those are never read. These tests find them where a tool has put them into names and arguments.
#pragma once

#include <string_view>

namespace ranksight {

// Whether a name has a word such as "environment", "argv" or "password".
bool names_private_data(std::string_view name);

// As "HF_HOME" is.
bool is_spelled_like_variable(std::string_view name);

// Whether a value looks like a part of an environment or of a command line.
bool may_hold_secret(std::string_view text);

// A name, up to where it goes on with a command's options or sets a variable that may be secret.
std::string_view without_secrets(std::string_view name);

}  // namespace ranksight
