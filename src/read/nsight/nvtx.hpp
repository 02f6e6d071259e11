#pragma once

#include "read/nsight/export_file.hpp"
#include "read/nsight/nccl.hpp"

namespace ranksight::nsight {

// The ranges and marks that the program and its libraries have set.
class NvtxReader {
 public:
  NvtxReader(ExportFile& file, NcclLog& nccl) : file_(file), nccl_(nccl) {}

  void read();

  // Once the other tables have told when the file ends.
  void end_open_ranges();

 private:
  bool add_event(const Rows& rows);
  std::optional<FunctionId> function_of(const Rows& rows, Cell text_id);

  ExportFile& file_;
  NcclLog& nccl_;
  IntegerMap<FunctionId> registered_;
  TextMap<FunctionId> by_text_;
  std::vector<LaneState> open_;
};

}  // namespace ranksight::nsight
