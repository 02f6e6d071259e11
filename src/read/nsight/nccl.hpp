// Ties NCCL's calls, whose ranges tell communicators, sizes and peers, to the kernels that they launch.
#pragma once

#include <map>
#include <vector>

#include "read/gpu_rows.hpp"
#include "read/nsight/export_file.hpp"
#include "read/nsight/nccl_payload.hpp"

namespace ranksight::nsight {

// The communicators whose making or end some file has seen.
struct NcclGroup {
  std::uint32_t size = 0;
  std::map<std::uint64_t, const Process*> members;
};
using NcclGroups = std::map<std::uint64_t, NcclGroup>;

// Of one file. Calls are added first, then kernels, then launches.
class NcclLog {
 public:
  void learn_schemas(const Database& database) { decoder_.emplace(database); }
  void add_call(const Thread& thread, const Window& time, std::string_view name, std::string_view json,
                std::string_view blob);

  bool has_payloads() const { return has_payloads_; }
  void add_kernel(const Process& process, std::uint64_t correlation, LaneId stream, const Window& time);
  void add_launch(const Process& process, std::uint64_t correlation, LaneId thread, Time time);

  void tell_groups(NcclGroups& groups) const;

  // Once all processes have their ranks.
  std::vector<Transfer> rows(const NcclGroups& groups);

 private:
  enum class Verb : std::uint8_t { open_group, close_group, send, receive, collective };

  struct Call {
    Window time;
    Verb verb = Verb::collective;
    Collective collective = Collective::loose;
    bool counts_one_share = false;  // its size is that of one member's part of the larger buffer
    std::optional<std::uint64_t> communicator{};
    std::optional<std::uint64_t> peer{};
    std::uint64_t bytes = 0;
  };

  struct Kernel {
    LaneId stream;
    Window time;
  };

  struct ThreadLog {
    std::vector<Call> calls;
    std::multimap<Time, Kernel> launches;
  };

  static void describe(const Kernel& kernel, std::span<const Call> calls, const NcclGroups& groups,
                       std::vector<Transfer>& rows);

  std::optional<PayloadDecoder> decoder_;
  bool has_payloads_ = false;
  NcclGroups groups_;
  std::map<LaneId, ThreadLog> threads_;
  std::map<std::pair<const Process*, std::uint64_t>, Kernel> kernels_;  // until their launches are met
};

}  // namespace ranksight::nsight
