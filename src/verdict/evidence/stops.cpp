#include "verdict/evidence/stops.hpp"

#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

std::size_t makes(const WorkTable::Row& row, std::size_t stop) { return row.stops_made >> stop & 1U; }

}  // namespace

StopComparison::StopComparison(const WorkTable& table, std::span<const std::uint32_t> ranks)
    : table_(table), sums_(table.cell_of(table.stops.size() + 1, 0)), makers_(table.stops.size() + 1) {
  for (const std::uint32_t rank : ranks) {
    const WorkTable::Row& row = table.rows[rank];
    for (std::size_t cell = 0; cell < row.by_stop.size(); ++cell) sums_[cell] += static_cast<double>(row.by_stop[cell]);
    for (std::size_t stop = 0; stop < makers_.size(); ++stop) makers_[stop] += makes(row, stop);
  }
}

std::optional<double> StopComparison::usual(std::uint32_t rank, std::size_t cell) const {
  const WorkTable::Row& row = table_.rows[rank];
  const std::size_t stop = cell / table_.cell_of(1, 0);
  const std::size_t others = makers_[stop] - makes(row, stop);
  if (others == 0) return std::nullopt;
  return (sums_[cell] - static_cast<double>(row.by_stop[cell])) / static_cast<double>(others);
}

std::vector<float> StopComparison::extra_shares(std::uint32_t rank) const {
  std::vector<float> shares = table_.rows[rank].by_stop;
  for (std::size_t cell = 0; cell < shares.size(); ++cell) {
    const auto own = static_cast<double>(shares[cell]);
    shares[cell] = own <= 0 ? 0 : static_cast<float>(std::max(0.0, 1 - usual(rank, cell).value_or(0) / own));
  }
  return shares;
}

std::optional<CallPlace> StopComparison::main_stop(std::uint32_t rank, std::size_t column) const {
  const std::vector<float> shares = extra_shares(rank);
  std::vector<float> extra(table_.stops.size() + 1);
  for (std::size_t cell = 0; cell < shares.size(); ++cell) {
    if (column == table_.total_column() || cell % table_.cell_of(1, 0) == column)
      extra[cell / table_.cell_of(1, 0)] += shares[cell] * table_.rows[rank].by_stop[cell];
  }
  const auto most = std::ranges::max_element(extra);
  if (most + 1 == extra.end() || 2 * *most <= std::accumulate(extra.begin(), extra.end(), 0.0F)) return std::nullopt;
  return table_.stops[static_cast<std::size_t>(most - extra.begin())];
}

double StopComparison::work_alone(std::uint32_t rank) const {
  const std::vector<float>& own = table_.rows[rank].by_stop;
  const auto makers = static_cast<double>(std::max<std::size_t>(std::ranges::max(makers_), 2) - 1);
  const double their_work =
      (std::accumulate(sums_.begin(), sums_.end(), 0.0) - std::accumulate(own.begin(), own.end(), 0.0)) / makers;
  double alone = 0;
  double displaced = 0;
  for (std::size_t stop = 0; stop < table_.stops.size() && !own.empty(); ++stop) {
    double ours = 0;
    double theirs = 0;
    for (std::size_t cell = table_.cell_of(stop, 0); cell < table_.cell_of(stop + 1, 0); ++cell) {
      ours += static_cast<double>(own[cell]);
      theirs += usual(rank, cell).value_or(own[cell]);
    }
    if (theirs <= threshold::next_to_no_work * std::min(ours, their_work)) alone += ours - theirs;
    if (ours <= threshold::next_to_no_work * theirs) displaced += theirs;
  }
  // Where it lacks the others' work in turn, the same work only comes before another call.
  return displaced >= threshold::least_usual_work_share * their_work && displaced > 0 ? 0 : alone;
}

std::size_t StopComparison::cells_above(std::uint32_t rank, double ratio, double least_extra) const {
  const std::vector<float>& own = table_.rows[rank].by_stop;
  std::size_t count = 0;
  for (std::size_t cell = 0; cell < own.size(); ++cell) {
    const auto work = static_cast<double>(own[cell]);
    const double others = usual(rank, cell).value_or(work);
    count += work - others >= least_extra && work >= ratio * others ? 1U : 0U;
  }
  return count;
}

}  // namespace ranksight
