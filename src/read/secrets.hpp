// A trace may hold its job's environment and command line, and with them access tokens. The fields that are meant
// for those are never read. These tests find them where a tool has put them into names and arguments.
#pragma once

#include <string_view>

namespace ranksight {

// Whether a name has a word such as "environment", "argv" or "password".
bool names_private_data(std::string_view name);

// Whether it can hardly mean anything else, as "db password" or "--api-key".
bool names_credential(std::string_view name);

// As "HF_HOME" is.
bool is_spelled_like_variable(std::string_view name);

// By its form alone: the access token of a common service, a private key, or an address with a password.
bool holds_credential(std::string_view text);

// Whether a value looks like a part of an environment or of a command line.
bool may_hold_secret(std::string_view text);

// A name, up to a credential, or to an option or a variable that is set to one.
std::string_view before_secret(std::string_view name);

// The same for a name that may be a command line, which also loses all other options.
std::string_view without_secrets(std::string_view name);

}  // namespace ranksight
