#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/workspace.hpp"
#include "store/container.hpp"

namespace ranksight {

// Bytes on their way into a container, which one worker makes while it is another's turn to write. What outgrows the
// worker's share of memory waits in the cache folder.
class SpillBuffer {
 public:
  explicit SpillBuffer(const Workspace& workspace);

  // Offsets count from the start of the buffer.
  Stretch append(std::string_view bytes);
  std::uint64_t size() const { return spilled_ + tail_.size(); }

  // Leaves the buffer empty.
  Stretch move_to(ContainerWriter& writer);

 private:
  const Workspace& workspace_;
  std::size_t budget_;
  std::optional<File> file_;
  std::uint64_t spilled_ = 0;
  std::string tail_;
};

// Calls make(index, buffer) for each index in parallel, appends the buffers to the container in order, and tells
// placed(index, stretch) where each went.
void write_in_order(std::size_t count, const Workspace& workspace, ContainerWriter& writer,
                    const std::function<void(std::size_t, SpillBuffer&)>& make,
                    const std::function<void(std::size_t, const Stretch&)>& placed);

}  // namespace ranksight
