#include "model/role.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/integers.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

using NamedCollective = std::pair<std::string_view, Collective>;

// In lower case without underscores. A longer name stands before any that it starts with.
constexpr auto collectives = std::to_array<NamedCollective>({
    {"barrier", Collective::barrier},
    {"allreduce", Collective::all_reduce},
    {"allgather", Collective::all_to_all},
    {"alltoall", Collective::all_to_all},
    {"reducescatter", Collective::all_to_all},
    {"bcast", Collective::from_root},
    {"broadcast", Collective::from_root},
    {"scatter", Collective::from_root},
    {"reducelocal", Collective::none},
    {"reduce", Collective::to_root},
    {"gather", Collective::to_root},
    {"scan", Collective::loose},
    {"exscan", Collective::loose},
});

constexpr auto libraries = std::to_array<std::string_view>({"nccl:", "rccl:", "gloo:", "xccl:", "shmem_"});

// What a kernel that communicates has in its name, in lower case without underscores. The first that fits counts.
constexpr auto communicating_kernels = std::to_array<NamedCollective>({
    {"ncclkernel", Collective::loose},
    {"nccldevkernel", Collective::loose},
    {"ncclsymdevkernel", Collective::loose},
    {"ncclsymkdevkernel", Collective::loose},
    {"rcclkernel", Collective::loose},
    {"rccldevkernel", Collective::loose},
    {"rcclgenerickernel", Collective::loose},
    {"rcclmainkernel", Collective::loose},
    {"mscclkernel", Collective::loose},
    {"ncclallreduce", Collective::all_reduce},      // NCCL before 2.8
    {"crossdevicereduce", Collective::all_reduce},  // vLLM, SGLang and AITER
    {"quickreduce::allreduce", Collective::all_reduce},
    {"allreducefusionkernel", Collective::all_reduce},  // TensorRT-LLM and FlashInfer
    {"shotallreduce", Collective::all_reduce},          // those, and PyTorch's symmetric memory
    {"multimemallreduce", Collective::all_reduce},
    {"multimemallgather", Collective::all_to_all},
    {"mscclpp::allreduce", Collective::all_reduce},
    {"userbuffersfp16sum", Collective::loose},  // Transformer Engine
    {"deepep::layout", Collective::none},
    {"deepep::", Collective::loose},
    {"nvshmemi", Collective::other},
    {"barrieronstreamkernel", Collective::loose},  // NVSHMEM
});

// Programs call their own routines mpi_something too, so MPI's are known by these families and single names.
constexpr auto mpi_families = std::to_array<std::string_view>({"add_error_",
                                                               "aint_",
                                                               "alloc_mem",
                                                               "attr_",
                                                               "buffer_",
                                                               "cart_",
                                                               "cartdim_",
                                                               "close_port",
                                                               "comm_",
                                                               "dims_",
                                                               "dist_graph_",
                                                               "errhandler_",
                                                               "error_",
                                                               "file_",
                                                               "free_mem",
                                                               "get_",
                                                               "graph_",
                                                               "graphdims_",
                                                               "grequest_",
                                                               "group_",
                                                               "info_",
                                                               "intercomm_",
                                                               "ineighbor_",
                                                               "is_thread_",
                                                               "keyval_",
                                                               "lookup_name",
                                                               "message_",
                                                               "neighbor_",
                                                               "op_",
                                                               "open_port",
                                                               "pack_",
                                                               "publish_name",
                                                               "query_thread",
                                                               "register_datarep",
                                                               "remove_error_",
                                                               "request_",
                                                               "session_",
                                                               "status_",
                                                               "t_",
                                                               "topo_",
                                                               "type_",
                                                               "unpack_",
                                                               "unpublish_name",
                                                               "win_"});

// Without the i of a non-blocking form, and the _init of a persistent one.
constexpr auto mpi_routines = std::to_array<std::string_view>({"abort",
                                                               "accumulate",
                                                               "address",
                                                               "allgather",
                                                               "allgatherv",
                                                               "allreduce",
                                                               "alltoall",
                                                               "alltoallv",
                                                               "alltoallw",
                                                               "barrier",
                                                               "bcast",
                                                               "bsend",
                                                               "cancel",
                                                               "compare_and_swap",
                                                               "exscan",
                                                               "fetch_and_op",
                                                               "finalize",
                                                               "finalized",
                                                               "gather",
                                                               "gatherv",
                                                               "get",
                                                               "init",
                                                               "init_thread",
                                                               "initialized",
                                                               "mprobe",
                                                               "mrecv",
                                                               "pack",
                                                               "parrived",
                                                               "pcontrol",
                                                               "pready",
                                                               "pready_list",
                                                               "pready_range",
                                                               "precv",
                                                               "probe",
                                                               "psend",
                                                               "put",
                                                               "raccumulate",
                                                               "recv",
                                                               "reduce",
                                                               "reduce_local",
                                                               "reduce_scatter",
                                                               "reduce_scatter_block",
                                                               "rget",
                                                               "rget_accumulate",
                                                               "rput",
                                                               "rsend",
                                                               "scan",
                                                               "scatter",
                                                               "scatterv",
                                                               "send",
                                                               "sendrecv",
                                                               "sendrecv_replace",
                                                               "sizeof",
                                                               "ssend",
                                                               "start",
                                                               "startall",
                                                               "test",
                                                               "test_cancelled",
                                                               "testall",
                                                               "testany",
                                                               "testsome",
                                                               "unpack",
                                                               "wait",
                                                               "waitall",
                                                               "waitany",
                                                               "waitsome",
                                                               "wtick",
                                                               "wtime"});

constexpr auto waiting_prefixes = std::to_array<std::string_view>({"!$omp barrier",
                                                                   "!$omp implicit barrier",
                                                                   "!$omp taskwait",
                                                                   "gomp_barrier",
                                                                   "gomp_team_barrier",
                                                                   "__kmpc_barrier",
                                                                   "__kmp_barrier",
                                                                   "__kmp_fork_barrier",
                                                                   "<omp barrier",
                                                                   "sched_yield",
                                                                   "__sched_yield",
                                                                   "pthread_spin_lock",
                                                                   "blas_thread_server",
                                                                   "tmpi_",
                                                                   "pthread_barrier_wait",
                                                                   "pthread_cond_wait",
                                                                   "pthread_join",
                                                                   "cudadevicesynchronize",
                                                                   "cudastreamsynchronize",
                                                                   "cudaeventsynchronize",
                                                                   "cudathreadsynchronize",
                                                                   "cuctxsynchronize",
                                                                   "custreamsynchronize",
                                                                   "cueventsynchronize",
                                                                   "hipdevicesynchronize",
                                                                   "hipstreamsynchronize",
                                                                   "hipeventsynchronize",
                                                                   "pthread_cond_timedwait",
                                                                   "epoll_wait",
                                                                   "epoll_pwait",
                                                                   "__poll",
                                                                   "__gi___poll",
                                                                   "poll [libc"});

constexpr auto io_names = std::to_array<std::string_view>(
    {"read",    "write",  "pread",     "pwrite", "pread64", "pwrite64", "readv",  "writev",  "fread",
     "fwrite",  "fsync",  "fdatasync", "preadv", "pwritev", "fputs",    "fputc",  "fgets",   "getline",
     "fprintf", "fflush", "open",      "open64", "close",   "fopen",    "fclose", "h5dread", "h5dwrite"});

// `call` is what follows the library's prefix.
Role role_of_library_call(std::string call) {
  if (call.starts_with("file_")) return {Category::io};
  std::erase(call, '_');
  for (const auto& [name, collective] : collectives) {
    if (!call.starts_with(name)) continue;
    if (call.ends_with("init")) break;  // only sets up a persistent collective
    return {collective == Collective::barrier ? Category::synchronisation : Category::communication, collective};
  }
  return {Category::communication};
}

// "int MPI_Send(...) C" becomes "mpi_send".
std::string bare_name(std::string_view name) {
  std::string bare = lower_case(trimmed(name.substr(0, std::min<std::size_t>(name.find('('), 128))));
  for (const std::string_view type : {"void ", "int "}) {
    if (bare.starts_with(type)) bare.erase(0, type.size());
  }
  return bare;
}

// "pmpi_allreduce_f08ts_ [libmpi.so]" gives "allreduce". Empty if it is no routine of MPI.
std::string_view mpi_routine(std::string_view bare) {
  const auto prefixes = {"mpi_", "pmpi_"};
  if (std::ranges::none_of(prefixes, [&](const char* prefix) { return bare.starts_with(prefix); })) return {};
  std::string_view call = bare.substr(bare.find('_') + 1);
  call = call.substr(0, call.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"));
  for (const std::string_view ending : {"_", "_", "_large", "_f08ts", "_f08", "_fts", "_f", "_c"}) {
    if (call.ends_with(ending)) call.remove_suffix(ending.size());
  }
  const std::string_view stem = call.ends_with("_init") ? call.substr(0, call.rfind('_')) : call;
  const auto is_routine = [](std::string_view one) { return std::ranges::count(mpi_routines, one) > 0; };
  const bool is_known = is_routine(stem) || (stem.starts_with('i') && is_routine(stem.substr(1))) ||
                        std::ranges::any_of(mpi_families, [&](std::string_view one) { return call.starts_with(one); });
  return is_known ? call : std::string_view();
}

// A kernel's name tells no root, and NCCL's generic ones tell no kind, so those are loose.
Collective collective_of_kernel(std::string_view name) {
  std::string plain = lower_case(name.substr(0, std::min<std::size_t>(name.find('<'), 160)));
  std::erase(plain, '_');
  if (plain.starts_with("nccl") && !contains(plain, "kernel")) return Collective::none;  // the host's call
  const auto is_named = [&](const NamedCollective& one) { return contains(plain, one.first); };
  const auto* const kernel = std::ranges::find_if(communicating_kernels, is_named);
  if (kernel == communicating_kernels.end()) return Collective::none;
  const auto* const call = std::ranges::find_if(collectives, is_named);
  const bool tells_kind =
      contains(kernel->first, "ccl") && call != collectives.end() && call->second <= Collective::all_to_all;
  return tells_kind ? call->second : kernel->second;
}

Role category_by_name(std::string_view name) {
  if (name == team_wait_name) return {Category::synchronisation};
  if (name == formatting_name) return {Category::io};
  if (name == "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__") return {Category::io};  // others load
  if (name == starved_name) return {.category = Category::overhead, .lacks_core = true};
  const std::string bare = bare_name(name);
  if (const std::string_view call = mpi_routine(bare); !call.empty()) return role_of_library_call(std::string(call));
  for (const std::string_view library : libraries) {
    if (bare.starts_with(library)) return role_of_library_call(bare.substr(library.size()));
  }
  if (const Collective kind = collective_of_kernel(name); kind != Collective::none)
    return {Category::communication, kind};
  if (std::ranges::any_of(waiting_prefixes, [&](std::string_view prefix) { return bare.starts_with(prefix); })) {
    return {Category::synchronisation};
  }
  return {std::ranges::find(io_names, bare) == io_names.end() ? Category::compute : Category::io};
}

Stage stage_by_name(std::string_view name) {
  const std::string bare = bare_name(name);
  const std::string_view call = mpi_routine(bare);
  if (call == "init" || call == "init_thread" || bare == "shmem_init") return Stage::start_up;
  if (call == "finalize" || bare == "shmem_finalize") return Stage::shut_down;
  if (bare == "trace buffer flush" || name == flush_name) return Stage::flush;
  const bool is_off =
      bare == "measurement off" || bare == "tracing disabled" || name == untraced_name || name == summed_name;
  return is_off ? Stage::untraced : Stage::none;
}

}  // namespace

Role role_by_name(std::string_view name) {
  const std::string lower = lower_case(name.substr(0, 128));
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return contains(lower, word); });
  };
  Role role = category_by_name(name);
  MessageRole& messages = role.messages;
  messages.polls = has({"mpi_test", "iprobe", "improbe", "win_test", "parrived", "request_get_status", "test/probe"});
  messages.probes = has({"probe"}) && !has({"mprobe"});
  messages.receives_or_waits = has({"recv", "receive", "wait", "mpi_start"}) || messages.probes;
  messages.completes_receives = has({"mpi_wait", "mpi_recv", "mpi_sendrecv"});
  messages.returns_at_once =
      has({"_isend", "_issend", "_ibsend", "_irsend", "_bsend", "mpi_start", "mpi_test", "immediate"});
  messages.may_block = !messages.polls && !messages.returns_at_once &&
                       !has({"mpi_i", "_init", "unlock", "mpi_type", "mpi_op", "keyval", "errhandler"}) &&
                       (role.collective != Collective::none ||
                        has({"wait", "probe", "send", "recv", "receive", "fence", "lock", "neighbor", "_split", "_dup",
                             "_create", "_allocate", "group comm", "nccl", "gloo"}));
  messages.launches_kernel = lower.starts_with("nccl:") || lower.starts_with("rccl:") || lower.starts_with("xccl:");
  role.stage = stage_by_name(name);
  role.is_label = name.starts_with(step_label) || name.starts_with("PyTorch Profiler (");
  role.is_of_thread_team = has({"!$omp", "gomp_", "__kmp", "<omp", "pthread_barrier", "fork/join", "(openmp wait)",
                                "(parallel region)", "tmpi_"}) ||
                           lower == "synchronization";
  role.sounds_like_waiting =
      has({"wait", "barrier", "halo", "exchange", "reduce", "sync", "comm", "mpi", "recv", "bcast"});
  return role;
}

}  // namespace ranksight
