#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/progress.hpp"
#include "base/workspace.hpp"
#include "store/container.hpp"
#include "team/shares.hpp"

namespace ranksight {

// Bytes on their way into a container, which one worker makes while it is another's turn to write. What outgrows the
// worker's share of memory waits in the cache folder.
class SpillBuffer {
 public:
  explicit SpillBuffer(const Workspace& workspace);

  // Offsets count from the start of the buffer.
  Stretch append(std::string_view bytes);
  std::uint64_t size() const { return spilled_ + tail_.size(); }

  // In pieces of at most a few megabytes.
  void read(const Stretch& stretch, const std::function<void(std::string_view)>& take) const;
  void clear();

 private:
  const Workspace& workspace_;
  std::size_t budget_;
  std::optional<File> file_;
  std::uint64_t spilled_ = 0;
  std::string tail_;
};

// Calls make(item, buffer) for each item in parallel, on its owner, and appends the buffers to the container in order.
// Returns where each went.
std::vector<Stretch> write_in_order(const Shares& shares, const Workspace& workspace, Progress& progress,
                                    ContainerWriter& writer,
                                    const std::function<void(std::size_t, SpillBuffer&)>& make);

}  // namespace ranksight
