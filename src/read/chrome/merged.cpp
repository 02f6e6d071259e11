#include "read/chrome/merged.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "read/chrome/file_names.hpp"

namespace ranksight::chrome {
namespace {

constexpr Flaw mixed_ranks{"mixed_ranks", "file",
                           "with several processes whose GPUs cannot be told apart read as one rank; give the ranks' "
                           "own files"};

// Those that have a thread of which `holds` is true, rising.
template <class Holds>
std::vector<std::string> pids_with(const FileSummary& file, Holds holds) {
  std::vector<std::string> pids;
  for (const auto& [ids, thread] : file.threads) {
    if (thread.has_states && holds(ids.first, thread) && (pids.empty() || pids.back() != ids.first))
      pids.push_back(ids.first);
  }
  std::ranges::sort(pids, natural_less);
  return pids;
}

std::string_view name_of_process(const FileSummary& file, const std::string& pid) {
  const auto found = file.process_names.find(pid);
  return found == file.process_names.end() ? std::string_view() : found->second;
}

// Tools that merge traces put "rank 3" into the pid or the process's name.
bool take_labelled_ranks(FileSummary& file, std::span<const std::string> hosts, std::span<const std::string> gpus) {
  std::map<std::string, Rank> ranks;
  std::set<Rank> distinct;
  for (const auto& [ids, thread] : file.threads) {
    const std::optional<Rank> in_pid = rank_in_text(ids.first);
    if (const auto rank = in_pid ? in_pid : rank_in_text(name_of_process(file, ids.first)))
      distinct.insert(ranks[ids.first] = *rank);
  }
  const auto is_labelled = [&](const std::string& pid) { return ranks.contains(pid); };
  if (distinct.size() < 2 || !std::ranges::all_of(hosts, is_labelled) || !std::ranges::all_of(gpus, is_labelled))
    return false;
  file.merged_ranks = std::move(ranks);
  return true;
}

void take_pids_for_ranks(FileSummary& file) {
  for (const auto& [ids, thread] : file.threads) {
    if (const std::optional<Rank> rank = parse_rank(ids.first)) file.merged_ranks[ids.first] = *rank;
  }
  file.header.rank.reset();
}

}  // namespace

std::size_t count_hosts(const FileSummary& file) {
  const auto is_host = [&](const std::string& pid, const Thread& thread) {
    const std::string_view name = name_of_process(file, pid);
    const bool is_section = name.starts_with("CPU HIP API") || name.starts_with("CPU HSA API") || name == "COPY" ||
                            name == "Markers and Ranges";
    return !is_section && !file.is_on_gpu(pid, thread);
  };
  return pids_with(file, is_host).size();
}

// Without labels, the processes and the GPUs pair off in the order of their pids, as a launcher starts them.
void find_merged_ranks(FileSummary& file, Diagnostics& diagnostics) {
  if (file.header.is_own_export) {
    take_pids_for_ranks(file);
    return;
  }
  const auto hosts =
      pids_with(file, [](const std::string& /*pid*/, const Thread& thread) { return thread.drives_gpu; });
  const auto gpus =
      pids_with(file, [](const std::string& /*pid*/, const Thread& thread) { return thread.has_gpu_work; });
  if (gpus.empty()) return;
  if (!take_labelled_ranks(file, hosts, gpus)) {
    if (hosts.size() < 2) return;
    if (gpus.size() % hosts.size() != 0) {
      if (file.is_pytorch() || file.header.rank) diagnostics.note(mixed_ranks, file.place);
      return;
    }
    for (std::size_t at = 0; at < gpus.size(); ++at) {
      const std::size_t rank = at / (gpus.size() / hosts.size());
      file.merged_ranks[gpus[at]] = static_cast<Rank>(rank);
      file.merged_ranks[hosts[rank]] = static_cast<Rank>(rank);
    }
  }
  file.header.rank.reset();
}

}  // namespace ranksight::chrome
