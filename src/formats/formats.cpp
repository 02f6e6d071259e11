#include "formats/formats.hpp"

#include <vector>

#include "read/chrome/chrome.hpp"
#include "read/flight_recorder/flight_recorder.hpp"
#include "read/gasnet/gasnet.hpp"
#include "read/hpctoolkit/hpctoolkit.hpp"
#include "read/mpe/mpe.hpp"
#include "read/mpigraph/mpigraph.hpp"
#include "read/nsight/nsight.hpp"
#include "read/otf2/otf2.hpp"
#include "read/paraver/paraver.hpp"
#include "read/perfetto/perfetto.hpp"
#include "read/recording/recording.hpp"
#include "read/rocprof/rocprof.hpp"

namespace ranksight {

std::span<const Format> all_formats() {
  static const std::vector<Format> formats = {
      otf2::format,      perfetto::format, paraver::format,   hpctoolkit::format,      mpe::slog2_format,
      mpe::clog2_format, nsight::format,   rocprof::format,   flight_recorder::format, chrome::format,
      gasnet::format,    mpigraph::format, recording::format,
  };
  return formats;
}

}  // namespace ranksight
