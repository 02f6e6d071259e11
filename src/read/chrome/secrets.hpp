// Programs put their environment into events' arguments, with whatever access tokens it has.
#pragma once

#include <simdjson.h>

#include <string>

namespace ranksight::chrome {

// Whether a JSON value has an environment, or a variable named like a secret, at any depth.
bool may_hold_secrets(simdjson::dom::element value);

// Appends it without those.
void append_without_secrets(simdjson::dom::element value, std::string& out);

// The same test, of text that is no JSON.
bool may_hold_secrets(std::string_view text);

}  // namespace ranksight::chrome
