#include "export/otf2_operations.hpp"

#if RANKSIGHT_HAS_OTF2
#include <otf2/otf2.h>

#include <array>

#include "base/text.hpp"
#include "store/replay.hpp"

namespace ranksight {
namespace {

struct NamedOperation {
  std::string_view name;  // in lower case without underscores
  Collective kind;        // `none` for any
  OTF2_CollectiveOp operation;
};

// A longer name stands before any that it contains.
constexpr auto named_operations = std::to_array<NamedOperation>({
    {"allgatherv", Collective::all_to_all, OTF2_COLLECTIVE_OP_ALLGATHERV},
    {"allgather", Collective::all_to_all, OTF2_COLLECTIVE_OP_ALLGATHER},
    {"alltoallv", Collective::all_to_all, OTF2_COLLECTIVE_OP_ALLTOALLV},
    {"alltoallw", Collective::all_to_all, OTF2_COLLECTIVE_OP_ALLTOALLW},
    {"alltoall", Collective::all_to_all, OTF2_COLLECTIVE_OP_ALLTOALL},
    {"reducescatterblock", Collective::all_to_all, OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
    {"reducescatter", Collective::all_to_all, OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
    {"scatterv", Collective::from_root, OTF2_COLLECTIVE_OP_SCATTERV},
    {"scatter", Collective::from_root, OTF2_COLLECTIVE_OP_SCATTER},
    {"bcast", Collective::from_root, OTF2_COLLECTIVE_OP_BCAST},
    {"gatherv", Collective::to_root, OTF2_COLLECTIVE_OP_GATHERV},
    {"gather", Collective::to_root, OTF2_COLLECTIVE_OP_GATHER},
    {"reduce", Collective::to_root, OTF2_COLLECTIVE_OP_REDUCE},
    {"exscan", Collective::loose, OTF2_COLLECTIVE_OP_EXSCAN},
    {"scan", Collective::loose, OTF2_COLLECTIVE_OP_SCAN},
    {"mpiscan", Collective::other, OTF2_COLLECTIVE_OP_SCAN},  // as older indexes have them
    {"mpiexscan", Collective::other, OTF2_COLLECTIVE_OP_EXSCAN},
    {"mpiwinfence", Collective::all_to_all, OTF2_COLLECTIVE_OP_BARRIER},
    {"mpiwinallocate", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE},
    {"mpiwincreate", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"mpicommcreate", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"mpicommdup", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"mpicommsplit", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"mpicart", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"mpigraphcreate", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"mpidistgraphcreate", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"mpiintercomm", Collective::none, OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"mpicommfree", Collective::none, OTF2_COLLECTIVE_OP_DESTROY_HANDLE},
    {"mpiwinfree", Collective::none, OTF2_COLLECTIVE_OP_DESTROY_HANDLE},
});

std::optional<OTF2_CollectiveOp> operation_named(std::string_view call, Collective kind) {
  std::string name = lower_case(call);
  std::erase(name, '_');
  for (const NamedOperation& one : named_operations) {
    if ((one.kind == kind || one.kind == Collective::none) && contains(name, one.name)) return one.operation;
  }
  return std::nullopt;
}

}  // namespace

// Paraver's functions are states, and its calls are details of them.
class Otf2Operations::DetailReader final : public Sink {
 public:
  DetailReader(Time shift, DetailedCalls& calls) : shift_(shift), calls_(calls) {}

  void add(const Batch& batch) override {
    for (const Annotation& call : batch.annotations) {
      if (call.kind != AnnotationKind::details || call.name.empty()) continue;
      const Collective kind = role_by_name(call.name).collective;
      if (kind == Collective::none) continue;
      if (const auto operation = operation_named(call.name, kind))
        calls_[{kind, call.end + shift_}] = {call.begin + shift_, *operation};
    }
  }

 private:
  Time shift_;
  DetailedCalls& calls_;
};

std::optional<std::uint8_t> Otf2Operations::of(const Transfer& transfer) {
  const Collective kind = transfer.collective;
  if (kind == Collective::none) return std::nullopt;
  if (kind == Collective::barrier) return OTF2_COLLECTIVE_OP_BARRIER;
  if (kind == Collective::all_reduce) return OTF2_COLLECTIVE_OP_ALLREDUCE;
  const Trace& trace = cut_.index.trace();
  const FunctionId function = trace.contexts[transfer.context].function;
  const std::string& name = trace.functions[function].name;
  const auto [known, is_new] = by_function_.try_emplace({function, kind});
  if (is_new) known->second = operation_named(name, kind);
  if (known->second) return known->second;
  if (const std::optional<std::uint8_t> operation = from_details(transfer)) return operation;

  // Without a name that tells more, it is the plainest of its kind. MPI's other calls, such as its I/O, are none.
  if (kind == Collective::from_root) return OTF2_COLLECTIVE_OP_BCAST;
  if (kind == Collective::to_root) return OTF2_COLLECTIVE_OP_REDUCE;
  if (kind == Collective::all_to_all && !name.starts_with("MPI_")) return OTF2_COLLECTIVE_OP_ALLTOALL;
  return std::nullopt;
}

std::optional<std::uint8_t> Otf2Operations::from_details(const Transfer& transfer) {
  if (std::exchange(detailed_lane_, transfer.lane) != transfer.lane) {
    detailed_calls_.clear();
    DetailReader reader(cut_.shift_of(transfer.lane), detailed_calls_);
    replay_lane(cut_.index.lane(transfer.lane), {}, {.annotations = true}, reader);
  }
  // The window may have cut the call short.
  const auto call = detailed_calls_.lower_bound({transfer.collective, transfer.time});
  if (call == detailed_calls_.end() || call->first.first != transfer.collective || call->second.begin > transfer.time)
    return std::nullopt;
  return call->second.operation;
}

}  // namespace ranksight
#endif
