#pragma once

#include "inspect/listing.hpp"

namespace ranksight {

// Why its text is not shown, or how far it can be trusted. May be empty.
std::string listing_note(const Listing& listing);

}  // namespace ranksight
