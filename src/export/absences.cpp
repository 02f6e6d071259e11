#include "export/absences.hpp"

#include <algorithm>

#include "model/unrecorded.hpp"
#include "store/replay.hpp"

namespace ranksight {
namespace {

class AbsenceRows final : public Sink {
 public:
  void add(const Batch& batch) override {
    for (const Transfer& row : batch.transfers) {
      if (row.operation != Operation::flush && row.operation != Operation::untraced) continue;
      const auto end = static_cast<Time>(std::min<Int128>(Int128{row.began} + row.bytes, time_limit));
      found.push_back({row.began, end, row.operation == Operation::flush});
    }
  }

  std::vector<Absence> found;
};

}  // namespace

Absences::Absences(const Cut& cut) : cut_(cut), has_lost_ends_(has_lost_ends(cut.index.trace())) {}

std::vector<Absence> Absences::of(LaneId lane) const {
  const Trace& trace = cut_.index.trace();
  const Lane& about = trace.lanes[lane];
  AbsenceRows rows;
  replay_lane(cut_.index.lane(lane), {}, {.transfers = true}, rows);  // one from before the window may reach into it
  std::vector<Absence>& all = rows.found;
  if (trace.lanes.lanes_at(trace.lanes.position_of(about.rank)).front() == lane) {
    for (const Window& pause : pauses_of(trace, about.rank)) all.push_back({pause.begin, pause.end});
    if (has_lost_ends_) all.push_back({about.extent.empty() ? -time_limit : about.extent.last, time_limit});
  }
  std::ranges::stable_sort(all, {}, &Absence::begin);

  const Window run{0, cut_.clocks.span()};
  Window left = cut_.clocks.of(lane).local({run.clamp(cut_.window.begin), run.clamp(cut_.window.end)});
  const Time shift = cut_.shift_of(lane);
  std::vector<Absence> apart;
  for (const Absence& one : all) {
    const Window kept{left.clamp(one.begin), left.clamp(one.end)};
    if (kept.begin >= kept.end) continue;
    apart.push_back({kept.begin + shift, kept.end + shift, one.is_flush});
    left.begin = kept.end;
  }
  return apart;
}

}  // namespace ranksight
