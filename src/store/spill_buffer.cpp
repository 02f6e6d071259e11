#include "store/spill_buffer.hpp"

#include <deque>

#include <map>
#include "base/parallel.hpp"

namespace ranksight {
namespace {

// `own` has this process's items, one after another. Each run of neighbours becomes a patch.
void write_patches(const Shares& shares, std::span<const Stretch> places, const SpillBuffer& own,
                   ContainerWriter& writer) {
  std::map<std::uint32_t, Patch> patches;  // by first item
  std::uint64_t done = 0;
  for (std::span<const std::uint32_t> rest = shares.own(); !rest.empty();) {
    const std::uint32_t first = rest.front();
    std::uint64_t size = 0;
    for (std::uint32_t item = first; !rest.empty() && rest.front() == item; rest = rest.subspan(1))
      size += places[item++].size;
    PatchWriter patch(writer.file(), places[first].offset);
    own.read({std::exchange(done, done + size), size}, [&](std::string_view bytes) { patch.append(bytes); });
    patches[first] = patch.take();
  }
  writer.file().synchronise();
  shares.team().merge_up(patches, [](auto& ours, auto& theirs) { ours.merge(theirs); });
  if (!shares.team().leads()) return;
  for (const auto& [first, patch] : patches) writer.append(patch);
}

}  // namespace

SpillBuffer::SpillBuffer(const Workspace& workspace)
    : workspace_(workspace),
      budget_(std::min<std::uint64_t>(workspace.memory / 16 / pipeline_slots(), std::uint64_t{16} << 20U)) {}

Stretch SpillBuffer::append(std::string_view bytes) {
  const Stretch stretch{size(), bytes.size()};
  tail_ += bytes;
  if (tail_.size() > budget_) {
    if (!file_) file_ = workspace_.scratch_file();
    file_->write_at(spilled_, tail_);
    spilled_ += tail_.size();
    tail_.clear();
  }
  return stretch;
}

void SpillBuffer::read(const Stretch& stretch, const std::function<void(std::string_view)>& take) const {
  const std::uint64_t end = stretch.offset + stretch.size;
  std::uint64_t at = stretch.offset;
  for (std::string part; at < std::min(end, spilled_); at += part.size()) {
    part.resize(std::min<std::uint64_t>(std::min(end, spilled_) - at, std::uint64_t{1} << 20U));
    file_->read_at(at, part);
    take(part);
  }
  if (at < end) take(std::string_view(tail_).substr(at - spilled_, end - at));
}

void SpillBuffer::clear() {
  file_.reset();
  spilled_ = 0;
  tail_.clear();
}

std::vector<Stretch> write_in_order(const Shares& shares, const Workspace& workspace, Progress& progress,
                                    ContainerWriter& writer,
                                    const std::function<void(std::size_t, SpillBuffer&)>& make) {
  // In a team, nobody knows where its bytes go until all have made theirs.
  SpillBuffer waiting(workspace);
  const bool waits = !shares.team().is_alone();
  std::uint64_t offset = writer.size();
  std::vector<Stretch> places(shares.count());
  std::deque<SpillBuffer> buffers;
  while (buffers.size() < pipeline_slots()) buffers.emplace_back(workspace);
  std::vector<std::size_t> taken(buffers.size());
  std::size_t next = 0;
  const auto pass_on = [&](std::size_t slot) {
    buffers[slot].read({0, places[shares.own()[taken[slot]]].size = buffers[slot].size()},
                       [&](std::string_view bytes) { waits ? waiting.append(bytes) : writer.append(bytes); });
    buffers[slot].clear();
    progress.advance(1);
  };
  progress.start(shares.own().size());
  run_pipeline({[&](std::size_t slot) { return (taken[slot] = next++) < shares.own().size(); },
                [&](std::size_t slot) { make(shares.own()[taken[slot]], buffers[slot]); }, pass_on,
                [](std::size_t) {}});
  shares.pool(places);
  shares.team().broadcast(offset);
  for (Stretch& place : places) place.offset = std::exchange(offset, offset + place.size);
  if (waits) write_patches(shares, places, waiting, writer);
  return places;
}

}  // namespace ranksight
