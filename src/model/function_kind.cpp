#include "model/function_kind.hpp"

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
    {"scan", Collective::other},
    {"exscan", Collective::other},
});

constexpr auto libraries =
    std::to_array<std::string_view>({"mpi_", "pmpi_", "nccl:", "rccl:", "gloo:", "ncclkernel_", "nccldevkernel_",
                                     "rcclkernel_", "rccldevkernel_", "shmem_"});

constexpr auto waiting_prefixes = std::to_array<std::string_view>(
    {"!$omp barrier", "!$omp implicit barrier", "!$omp taskwait", "gomp_barrier", "gomp_team_barrier", "__kmpc_barrier",
     "__kmp_barrier", "__kmp_fork_barrier", "<omp barrier", "pthread_barrier_wait", "pthread_cond_wait", "pthread_join",
     "cudadevicesynchronize", "cudastreamsynchronize", "cudaeventsynchronize", "hipdevicesynchronize",
     "hipstreamsynchronize", "hipeventsynchronize"});

constexpr auto io_names = std::to_array<std::string_view>(
    {"read",  "write",     "pread",  "pwrite", "pread64", "pwrite64", "readv", "writev", "fread",   "fwrite",
     "fsync", "fdatasync", "fflush", "open",   "open64",  "close",    "fopen", "fclose", "h5dread", "h5dwrite"});

// `call` is what follows the library's prefix.
FunctionKind kind_of_library_call(std::string call) {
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

}  // namespace

FunctionKind kind_by_name(std::string_view name) {
  const std::string bare = bare_name(name);
  for (const std::string_view library : libraries) {
    if (bare.starts_with(library)) return kind_of_library_call(bare.substr(library.size()));
  }
  if (std::ranges::any_of(waiting_prefixes, [&](std::string_view prefix) { return bare.starts_with(prefix); })) {
    return {Category::synchronisation};
  }
  return {std::ranges::find(io_names, bare) == io_names.end() ? Category::compute : Category::io};
}

std::string_view name_of(Category category) {
  constexpr std::array<std::string_view, category_count> names = {"compute", "communication", "synchronisation",
                                                                  "io",      "idle",          "overhead"};
  return names.at(raw(category));
}

}  // namespace ranksight
