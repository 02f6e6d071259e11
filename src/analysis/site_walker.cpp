#include "analysis/site_walker.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "store/index.hpp"

namespace ranksight {
namespace {

bool ends_puts_and_gets(std::string_view name) {
  constexpr auto endings = std::to_array<std::string_view>({"win_fence", "win_complete", "win_unlock", "win_flush"});
  const std::string lower = lower_case(name);
  return std::ranges::any_of(endings, [&](std::string_view ending) { return contains(lower, ending); });
}

// Of the rows between the last step before `time` and the next.
SiteId site_around(const StoredLane& lane, Time time) {
  const std::uint64_t blocks = lane.blocks_before(time);
  if (blocks == 0) return SiteId::none;
  StepBuffer buffer;
  const std::span<const Step> steps = lane.steps(blocks - 1, buffer);
  const auto next = std::ranges::lower_bound(steps, time, {}, &Step::time);
  if (next == steps.end() && blocks == lane.block_count()) return SiteId::none;
  const Time end = next == steps.end() ? lane.block_time(blocks) : next->time;
  const std::uint64_t before = (blocks - 1) * block_steps + static_cast<std::uint64_t>(next - steps.begin());
  std::vector<Transfer> rows;
  for (const RowBlock& block : lane.row_blocks<Transfer>({std::prev(next)->time, end + 1})) {
    lane.read(block, rows);
    for (const Transfer& row : rows) {
      if (row.step == before && row.site != SiteId::none) return row.site;
    }
  }
  return SiteId::none;
}

}  // namespace

void CallSum::merge(const CallSum& other) {
  calls += other.calls;
  messages += other.messages;
  time += other.time;
  bytes += other.bytes;
  carried += other.carried;
}

const SiteWalker::Path& SiteWalker::path_of(ContextId context) {
  while (paths_.size() <= raw(context)) {
    const ContextId next{static_cast<std::uint32_t>(paths_.size())};
    Path path = paths_[raw(trace_.contexts[next].parent)];
    const Function& function = trace_.innermost(next);
    const Category category = function.role.category;
    if (path.call == ContextId::idle && !function.is_sampled() &&
        (is_cooperation(category) || category == Category::io))
      path = {next, ends_puts_and_gets(function.name)};
    paths_.push_back(path);
  }
  return paths_[raw(context)];
}

void SiteWalker::begin(LaneId lane) {
  lane_ = lane;
  window_ = cut_.of(lane);
  steps_ = 0;
  early_.clear();
  open_accesses_ = {};
  started_.clear();
  sums_.clear();
}

void SiteWalker::add(const Batch& batch) {
  auto row = batch.transfers.begin();
  for (const Step& step : batch.steps) {
    take_due_rows();
    for (; row != batch.transfers.end() && row->step <= steps_; ++row) take(*row);
    take(step);
  }
  early_.insert(early_.end(), row, batch.transfers.end());
  take_due_rows();
}

void SiteWalker::take_due_rows() {
  for (; !early_.empty() && early_.front().step <= steps_; early_.pop_front()) take(early_.front());
}

const IntegerMap<CallSum>& SiteWalker::finish() {
  close_call();
  return sums_;
}

void SiteWalker::take(const Step& step) {
  ++steps_;
  now_ = step.time;
  const ContextId call = path_of(step.context).call;
  if (call == open_.context) return;
  close_call();
  open_ = {.context = call, .begin = now_, .sum = {.calls = step.kind == StepKind::enter ? 1U : 0U}};
}

void SiteWalker::take(const Transfer& row) {
  if (open_.context == ContextId::idle) return;
  if (row.site != SiteId::none && (open_.site == SiteId::none || row.context == open_.context)) open_.site = row.site;
  // GASNet times a barrier twice, and only one of the rows is the collective.
  if (row.internal || row.type == TransferType::notify_wait) return;
  std::uint64_t carried = row.bytes;
  switch (row.operation) {
    case Operation::put:
    case Operation::get:
      open_accesses_.merge({.messages = 1, .carried = row.bytes});
      break;
    case Operation::collective_start:
      started_[row.tag] = row.bytes;
      break;
    case Operation::collective_complete:
      carried = started_[row.tag];
      started_.erase(row.tag);
      break;
    case Operation::send:
    case Operation::send_complete:
    case Operation::receive:
    case Operation::barrier:
    case Operation::collective:
    case Operation::file:
      break;
    default:
      return;
  }
  ++open_.sum.messages;
  open_.sum.carried += carried;
  if (row.operation == Operation::receive) {
    open_.received += row.bytes;
  } else if (row.operation != Operation::send_complete && row.operation != Operation::collective_complete) {
    open_.gives = true;
    open_.sum.bytes += row.bytes;
  }
}

// A window drops the rows that lie outside it, and with them the site of a call that it cuts.
SiteId SiteWalker::site_of_cut_call() const {
  if (now_ == window_.end) return site_around(cut_.index->lane(lane_), window_.end);
  if (open_.begin == window_.begin && open_.sum.calls == 0) return site_around(cut_.index->lane(lane_), window_.begin);
  return SiteId::none;
}

void SiteWalker::close_call() {
  if (open_.context == ContextId::idle) return;
  if (open_.site == SiteId::none) open_.site = site_of_cut_call();
  open_.sum.time = now_ - open_.begin;
  if (!open_.gives) open_.sum.bytes = open_.received;
  if (path_of(open_.context).ends_accesses) open_.sum.merge(std::exchange(open_accesses_, {}));
  sums_[pack(raw(open_.context), raw(open_.site))].merge(open_.sum);
  open_ = {};
}

}  // namespace ranksight
