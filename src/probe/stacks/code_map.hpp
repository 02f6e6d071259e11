// Which program or library an address lies in. It asks the kernel and not the loader, which a sample may interrupt.
#pragma once

#include <deque>

#include "probe/journal/modules.hpp"
#include "probe/stacks/safe_memory.hpp"

namespace ranksight::probe {

struct CodeRange {
  Address begin = 0;
  Address end = 0;
  Address bias = 0;         // of its addresses over the file's
  Address frame_index = 0;  // its .eh_frame_hdr, if it has one
  std::string path{};       // empty for code that was made in memory
  std::string build_id{};
  bool is_recorders = false;

  CodePlace place_of(Address address) const { return {path, build_id, path.empty() ? 0 : address - bias}; }
};

// With the journal's lock.
class CodeMap {
 public:
  // Null if it is no code. What is returned lives for ever.
  const CodeRange* find(Address address, SafeMemory& memory);

  // After a library is unloaded.
  void forget() { current_.clear(); }

 private:
  const CodeRange* known(Address address) const;
  void add_from_kernel(Address address, SafeMemory& memory);

  std::deque<CodeRange> all_;
  std::deque<const CodeRange*> current_;
  std::string own_folder_;
};

}  // namespace ranksight::probe
