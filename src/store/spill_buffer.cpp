#include "store/spill_buffer.hpp"

#include <deque>

#include "base/parallel.hpp"

namespace ranksight {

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

Stretch SpillBuffer::move_to(ContainerWriter& writer) {
  const Stretch stretch{writer.size(), size()};
  std::string part;
  for (std::uint64_t done = 0; done < spilled_; done += part.size()) {
    part.resize(std::min<std::uint64_t>(spilled_ - done, std::uint64_t{1} << 20U));
    file_->read_at(done, part);
    writer.append(part);
  }
  writer.append(tail_);
  file_.reset();
  spilled_ = 0;
  tail_.clear();
  return stretch;
}

void write_in_order(std::size_t count, const Workspace& workspace, ContainerWriter& writer,
                    const std::function<void(std::size_t, SpillBuffer&)>& make,
                    const std::function<void(std::size_t, const Stretch&)>& placed) {
  std::deque<SpillBuffer> buffers;
  while (buffers.size() < pipeline_slots()) buffers.emplace_back(workspace);
  std::vector<std::size_t> indexes(buffers.size());
  std::size_t next = 0;
  run_pipeline({[&](std::size_t slot) { return (indexes[slot] = next++) < count; },
                [&](std::size_t slot) { make(indexes[slot], buffers[slot]); },
                [&](std::size_t slot) { placed(indexes[slot], buffers[slot].move_to(writer)); }, [](std::size_t) {}});
}

}  // namespace ranksight
