#pragma once

#include "read/otf2/archive/catalogue.hpp"
#include "read/otf2/archive/library.hpp"
#include "read/reading.hpp"

namespace ranksight::otf2 {

// Sends the events of locations to the sink. Any thread may use it.
class EventReading {
 public:
  EventReading(const Catalogue& catalogue, Reading& reading);

  // The location's local definitions must have been read.
  FileState write_lane(Reader& reader, LaneId lane) const;

 private:
  const Catalogue& catalogue_;
  Reading& reading_;
  EventCallbacks for_side_lanes_;
  EventCallbacks for_shown_lanes_;
};

}  // namespace ranksight::otf2
