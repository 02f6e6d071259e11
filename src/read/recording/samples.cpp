#include "read/recording/samples.hpp"

namespace ranksight::recording {

std::vector<Sample> samples_of(const Process& process, std::uint32_t stream, bool* is_damaged) {
  std::vector<Sample> samples;
  const auto add = [&](const RawSample& raw) {
    // Definitions are missing from a recording that stopped, or that grew while it was read.
    if (raw.frame >= process.frames.size()) return;
    samples.push_back({std::max(process.clock.time_of(raw.tick), samples.empty() ? 0 : samples.back().time),
                       std::max<Time>(1, 1000 * static_cast<Time>(raw.on_core)),
                       1000 * static_cast<Time>(raw.without_core), raw.frame, static_cast<std::uint32_t>(raw.core)});
  };
  const auto visit = [&](const Event& event) {
    if (event.kind != layout::Event::sample) throw Malformed("a record among samples is none");
    add(event.sample);
  };
  try {
    process.file.for_each_event(stream + layout::of_samples, visit, [&](const Hole& hole, const StreamSums& /*sums*/) {
      std::ranges::for_each(hole.samples, add);
    });
  } catch (const Malformed&) {
    if (is_damaged) *is_damaged = !process.file.is_cut();
  }
  return samples;
}

Placement placement_of(const Process& process, std::uint32_t stream, std::span<const Sample> samples) {
  constexpr std::size_t notable_part = 10;
  Placement placement;
  const auto bits = process.cores.find(stream);
  for (std::uint32_t core = 0; bits != process.cores.end() && core / 8 < bits->second.size(); ++core) {
    if ((static_cast<unsigned char>(bits->second[core / 8]) >> core % 8 & 1U) != 0) placement.allowed.push_back(core);
  }
  std::map<std::uint32_t, std::size_t> counts;
  for (const Sample& sample : samples) {
    ++counts[sample.core];
    placement.without_core = std::min(placement.without_core + sample.without_core, time_limit);
  }
  for (const auto& [core, count] : counts) {
    if (notable_part * count >= samples.size()) placement.used.push_back(core);
  }
  return placement;
}

}  // namespace ranksight::recording
