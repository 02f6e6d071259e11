#include "graph/kernel_series.hpp"

#include <limits>
#include <map>
#include <optional>

#include "base/statistics.hpp"

namespace ranksight {
namespace {

using Kernels = std::span<const CollectiveKernel>;

constexpr std::uint32_t unmet = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t most_compared = 32;
constexpr double least_overlapping = 0.8;   // of the pairs
constexpr Time jitter_of_ends = 20'000;     // between the GPUs of one collective, however short it is
constexpr Time longest_shift_of_index = 4;  // that is tried between clocks that may differ

// How one series lies against another.
struct Alignment {
  std::optional<std::ptrdiff_t> shift{};  // what to add to a kernel's place; if none, each is placed by its time
  Time offset = 0;                        // what to add to its times
  Time misfit = 0;
};

bool overlap(const Window& one, const Window& other, Time offset) {
  return one.begin + offset <= other.end && other.begin <= one.end + offset;
}

// The place of the kernel that ends nearest to a time.
std::ptrdiff_t nearest(Kernels kernels, Time end) {
  auto at = std::ranges::lower_bound(kernels, end, {}, [](const CollectiveKernel& one) { return one.time.end; });
  if (at == kernels.end() || (at != kernels.begin() && end - at[-1].time.end < at->time.end - end)) --at;
  return at - kernels.begin();
}

std::optional<std::size_t> partner_of(std::size_t at, Kernels own, Kernels leader, const Alignment& alignment) {
  const std::ptrdiff_t place = alignment.shift ? static_cast<std::ptrdiff_t>(at) + *alignment.shift
                                               : nearest(leader, own[at].time.end + alignment.offset);
  return place >= 0 && place < std::ssize(leader) ? std::optional(static_cast<std::size_t>(place)) : std::nullopt;
}

// With its misfit, and its offset if that is to be found. None if the times speak against it.
std::optional<Alignment> tried(Alignment alignment, bool finds_offset, Kernels own, Kernels leader) {
  std::vector<std::pair<Window, Window>> pairs;
  std::vector<Time> gaps;
  std::vector<Time> lengths;
  for (std::size_t at = 0; at < own.size(); at += own.size() / most_compared + 1) {
    const std::optional<std::size_t> partner = partner_of(at, own, leader, alignment);
    if (!partner) continue;
    const auto [ours, theirs] = pairs.emplace_back(own[at].time, leader[*partner].time);
    gaps.push_back(theirs.end - ours.end);
    lengths.push_back(std::min(ours.end - ours.begin, theirs.end - theirs.begin));
  }
  if (finds_offset) alignment.offset = median_of(gaps);
  for (Time& gap : gaps) gap = std::abs(gap - alignment.offset);
  alignment.misfit = median_of(gaps);
  const auto overlapping = std::ranges::count_if(
      pairs, [&](const auto& pair) { return overlap(pair.first, pair.second, alignment.offset); });
  const bool ends_agree = alignment.misfit <= jitter_of_ends + median_of(lengths) / (finds_offset ? 4 : 2);
  const bool fits = share(overlapping, pairs.size()) >= least_overlapping &&
                    (ends_agree || (own.front().is_loose && alignment.shift && !finds_offset));
  return fits ? std::optional(alignment) : std::nullopt;
}

std::optional<Alignment> on_one_clock(Kernels own, Kernels leader) {
  const std::optional<Alignment> nth = own.size() == leader.size() ? tried({0}, false, own, leader) : std::nullopt;
  // A nameless kernel that runs as often as another by chance is no partner of it.
  if (nth || (own.front().is_loose && own.size() != leader.size())) return nth;
  return tried({}, false, own, leader);
}

std::optional<Alignment> on_two_clocks(Kernels own, Kernels leader) {
  const std::ptrdiff_t more = std::ssize(leader) - std::ssize(own);
  if (std::abs(more) > longest_shift_of_index || own.front().is_loose) return std::nullopt;
  std::optional<Alignment> best;
  for (std::ptrdiff_t shift = std::min<std::ptrdiff_t>(0, more); shift <= std::max<std::ptrdiff_t>(0, more); ++shift) {
    const std::optional<Alignment> next = tried({shift}, true, own, leader);
    if (next && (!best || next->misfit < best->misfit)) best = next;
  }
  return best;
}

class KernelMatcher {
 public:
  void match(std::span<KernelSeries* const> alike) {
    const auto is_numbered = [](const KernelSeries* series) {
      return !series->is_by_name && std::ranges::count(series->kernels, 0U, &CollectiveKernel::sequence) == 0;
    };
    if (std::ranges::all_of(alike, is_numbered)) {
      match_by_sequence(alike);
      return;
    }
    std::vector<KernelSeries*> leaders;
    for (KernelSeries* const series : alike) {
      if (!join_some(*series, leaders)) leaders.push_back(series);
    }
  }

  std::uint64_t finish(std::span<KernelSeries> all) {
    std::vector<std::pair<CollectiveKernel*, const KernelSeries*>> left;
    for (KernelSeries& series : all) {
      for (CollectiveKernel& kernel : series.kernels) {
        if (kernel.meeting == unmet && kernel.is_loose && series.is_by_name) left.emplace_back(&kernel, &series);
      }
    }
    std::ranges::stable_sort(left, {}, [](const auto& one) { return std::pair(one.second->key, one.first->time.end); });
    for (std::size_t at = 1; at < left.size(); ++at) {
      const auto [earlier, its_series] = left[at - 1];
      const auto [later, series] = left[at];
      if (series != its_series && series->key == its_series->key && later->time.begin <= earlier->time.end &&
          later->time.end - earlier->time.end <= 2 * jitter_of_ends)
        later->meeting = meeting_of(*earlier);
    }
    for (KernelSeries& series : all) {
      for (CollectiveKernel& kernel : series.kernels) meeting_of(kernel);
    }
    return count_;
  }

 private:
  std::uint32_t meeting_of(CollectiveKernel& kernel) {
    if (kernel.meeting == unmet) kernel.meeting = static_cast<std::uint32_t>(count_++);
    return kernel.meeting;
  }

  void match_by_sequence(std::span<KernelSeries* const> alike) {
    std::map<std::uint32_t, CollectiveKernel*> firsts;
    for (KernelSeries* const series : alike) {
      for (CollectiveKernel& kernel : series->kernels)
        kernel.meeting = meeting_of(*firsts.try_emplace(kernel.sequence, &kernel).first->second);
    }
  }

  bool join_some(KernelSeries& series, std::span<KernelSeries* const> leaders) {
    std::optional<std::pair<Alignment, KernelSeries*>> best;
    const auto consider = [&](const std::optional<Alignment>& alignment, KernelSeries* leader) {
      if (alignment && (!best || alignment->misfit < best->first.misfit)) best = {*alignment, leader};
    };
    for (KernelSeries* const leader : leaders) consider(on_one_clock(series.kernels, leader->kernels), leader);
    for (KernelSeries* const leader : best ? leaders.first(0) : leaders) {
      if (series.clock == 0 || series.clock != leader->clock)
        consider(on_two_clocks(series.kernels, leader->kernels), leader);
    }
    // The members of a communicator do meet.
    if (!best && !series.is_by_name && !leaders.empty()) {
      const bool keep_step = series.kernels.size() == leaders.front()->kernels.size();
      best = {keep_step ? Alignment{0} : Alignment{}, leaders.front()};
    }
    if (best) join(series, *best->second, best->first);
    return best.has_value();
  }

  void join(KernelSeries& series, KernelSeries& leader, const Alignment& alignment) {
    std::optional<std::size_t> taken;
    for (std::size_t at = 0; at < series.kernels.size(); ++at) {
      const std::optional<std::size_t> partner = partner_of(at, series.kernels, leader.kernels, alignment);
      CollectiveKernel& kernel = series.kernels[at];
      if (!partner || partner == taken ||
          (!alignment.shift && !overlap(kernel.time, leader.kernels[*partner].time, alignment.offset)))
        continue;
      kernel.meeting = meeting_of(leader.kernels[*partner]);
      taken = partner;
    }
  }

  std::uint64_t count_ = 0;
};

}  // namespace

std::uint64_t match_kernels(std::span<KernelSeries> all) {
  std::map<std::uint64_t, std::vector<KernelSeries*>> by_key;
  for (KernelSeries& series : all) {
    for (CollectiveKernel& kernel : series.kernels) kernel.meeting = unmet;
    if (!series.kernels.empty()) by_key[series.key].push_back(&series);
  }
  KernelMatcher matcher;
  for (auto& [key, alike] : by_key) {
    // The longest leads, so that the others find all their partners in it.
    std::ranges::stable_sort(alike, std::greater(), [](const KernelSeries* series) { return series->kernels.size(); });
    matcher.match(alike);
  }
  return matcher.finish(all);
}

}  // namespace ranksight
