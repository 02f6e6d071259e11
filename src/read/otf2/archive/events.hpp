#pragma once

#include <memory>

#include "read/otf2/archive/catalogue.hpp"
#include "read/reading.hpp"

namespace ranksight::otf2 {

// Sends the events of locations to the sink. Any thread may use it.
class EventReading {
 public:
  EventReading(const Catalogue& catalogue, Reading& reading);

  // The location's local definitions must have been read.
  FileState write_lane(Reader& reader, LaneId lane) const;

 private:
  using Callbacks = std::unique_ptr<OTF2_EvtReaderCallbacks, void (*)(OTF2_EvtReaderCallbacks*)>;

  const Catalogue& catalogue_;
  Reading& reading_;
  Callbacks for_side_lanes_{OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete};
  Callbacks for_shown_lanes_{OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete};
};

}  // namespace ranksight::otf2
