// What NCCL attaches to its ranges. An export has it as JSON, as a blob, or not at all.
#pragma once

#include <map>

#include "read/nsight/database.hpp"

namespace ranksight::nsight {

struct NcclPayload {
  std::optional<std::uint64_t> communicator;
  std::optional<std::uint64_t> bytes;
  std::optional<std::uint64_t> peer;  // these three count within the communicator
  std::optional<std::uint64_t> members;
  std::optional<std::uint64_t> rank;
};

class PayloadDecoder {
 public:
  explicit PayloadDecoder(const Database& database);

  NcclPayload decode(std::string_view json, std::string_view blob) const;

 private:
  std::map<std::pair<std::int64_t, std::string_view>, std::uint64_t> offsets_;  // by schema and label
};

}  // namespace ranksight::nsight
