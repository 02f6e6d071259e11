#pragma once

namespace ranksight::probe {

// In a new child, where another thread may have been in the middle of it.
void renew_allocator();

}  // namespace ranksight::probe
