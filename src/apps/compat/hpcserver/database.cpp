#include "apps/compat/hpcserver/database.hpp"

#include "base/deflate.hpp"
#include "base/file_watch.hpp"
#include "base/text.hpp"
#include "engine/one_format.hpp"
#include "read/hpctoolkit/database.hpp"
#include "read/hpctoolkit/experiment.hpp"
#include "read/hpctoolkit/hpctoolkit.hpp"
#include "read/hpctoolkit/legacy.hpp"

namespace ranksight::hpcserver {

using hpctoolkit::nanoseconds_per_second;

// Each context is a function with one of the database's ids below it.
class OpenDatabase::Row {
 public:
  Row(const OpenDatabase& database, LaneId line, const Window& window)
      : database_(database),
        tree_(database.index_->trace().contexts),
        lane_(database.index_->lane(line)),
        first_(steps_before(window.begin)),
        last_(steps_before(window.end)) {}

  std::uint64_t size() const { return last_ - first_; }

  std::vector<Record> real_records() {
    for (std::uint64_t at = first_ - std::min<std::uint64_t>(first_, 1); at < std::min(last_ + 1, lane_.step_count());
         ++at)
      add(step(at));
    return std::move(records_);
  }

  // An id that has the most time may not be of the function that has.
  std::vector<Record> cells(const Frame& functions, const Frame& ids, std::size_t row) {
    const Step before = step(first_ - std::min<std::uint64_t>(first_, 1));
    const Step after = step(std::min(last_, lane_.step_count() - 1));
    add(before);
    for (std::size_t column = 0; column < ids.columns; ++column) {
      const Time time = database_.clocks_->origin() + ids.from + static_cast<Time>(column) * ids.cell;
      const FunctionId function{functions.cells_of(row)[column]};
      if (time <= before.time || time >= after.time || function == FunctionId::idle) continue;
      const FunctionId id{ids.cells_of(row)[column]};
      add(time, owner_of(id) == function ? id : first_id_of(function, time));
    }
    add(after);
    return std::move(records_);
  }

  std::span<const FunctionId> owners;  // by the function that stands for an id

 private:
  FunctionId owner_of(FunctionId id) const { return owners[raw(id)]; }

  std::uint64_t steps_before(Time time) {
    const std::uint64_t blocks = lane_.blocks_before(time);
    if (blocks == 0) return 0;
    const std::span<const Step> steps = lane_.steps(loaded_ = blocks - 1, buffer_);
    return loaded_ * block_steps +
           static_cast<std::uint64_t>(std::ranges::lower_bound(steps, time, {}, &Step::time) - steps.begin());
  }

  Step step(std::uint64_t number) {
    if (number / block_steps != loaded_) lane_.steps(loaded_ = number / block_steps, buffer_);
    return buffer_.at(number % block_steps);
  }

  FunctionId first_id_of(FunctionId function, Time from) {
    std::uint64_t at = std::max<std::uint64_t>(steps_before(from + 1), 1) - 1;
    while (at + 1 < lane_.step_count() && owner_of(tree_[step(at).context].function) != function) ++at;
    return tree_[step(at).context].function;
  }

  void add(const Step& record) { add(record.time, tree_[record.context].function); }
  void add(Time time, FunctionId id) {
    const Int128 tick = rounded_mean(Int128{time} * database_.ticks_per_second_, nanoseconds_per_second);
    records_.push_back({static_cast<std::int64_t>(tick), database_.ids_[raw(id)]});
  }

  const OpenDatabase& database_;
  const CallTree& tree_;
  StoredLane lane_;
  StepBuffer buffer_{};
  std::uint64_t loaded_ = ~std::uint64_t{0};
  std::uint64_t first_;
  std::uint64_t last_;
  std::vector<Record> records_;
};

OpenDatabase::OpenDatabase(const std::string& path) {
  const OneFormat job({&path, 1}, hpctoolkit::format);
  const hpctoolkit::Database database(job.inputs());
  const Input* const experiment = database.find(hpctoolkit::Part::experiment);
  if (!experiment)
    throw Error(path + ": there is no experiment.xml, so this is no legacy database. Use `ranksight view`.");
  std::vector<std::string> files = hpctoolkit::paths_beside(job.inputs().front());
  files.push_back(job.inputs().front().path());
  const FileWatch watch(files);
  Trace scratch;
  hpctoolkit::CallPaths paths(scratch);
  ticks_per_second_ = hpctoolkit::read_experiment(*experiment, paths, scratch.diagnostics)
                          .value_or(hpctoolkit::Timer{})
                          .ticks_per_second;
  experiment_ = deflated(MappedFile(experiment->seekable(workspace_, scratch.diagnostics)).bytes(), Wrapping::gzip);

  file_ = job.cached_index(files, "hpcserver " + path, [&](Reading& reading) {
    reading.trace.timeline = Timeline::sampled;
    hpctoolkit::read_legacy(database, reading, hpctoolkit::Contexts::ids);
  });
  const Trace& trace = index_.emplace(*file_, true).trace();
  clocks_.emplace(trace.lanes);
  for (std::uint32_t function = 0; function < trace.functions.size(); ++function) {
    ids_.push_back(static_cast<std::int32_t>(
        parse_integer<std::uint32_t>(trace.functions[FunctionId{function}].name).value_or(0)));
  }
}

std::vector<std::vector<Record>> OpenDatabase::rows(const std::vector<LaneId>& lines, Int128 first_tick,
                                                    Int128 last_tick, std::size_t width) {
  const auto time_of = [this](Int128 tick) {
    return static_cast<Time>(std::clamp<Int128>(tick * nanoseconds_per_second / ticks_per_second_, 0, time_limit - 1));
  };
  const Window window{time_of(first_tick), std::max(time_of(first_tick), time_of(last_tick)) + 1};
  std::vector<std::vector<Record>> rows(lines.size());
  std::vector<std::uint8_t> is_busy(lines.size());
  parallel_for(lines.size(), [&](std::size_t at) {
    Row row(*this, lines[at], window);
    is_busy[at] = row.size() > width ? 1 : 0;
    if (is_busy[at] == 0) rows[at] = row.real_records();
  });
  if (std::ranges::count(is_busy, 1) == 0) return rows;

  const Trace& trace = index_->trace();
  std::vector<FunctionId> owners(trace.functions.size());
  for (std::uint32_t id = 0; id < trace.contexts.size(); ++id) {
    const Context& context = trace.contexts[ContextId{id}];
    owners[raw(context.function)] = trace.contexts[context.parent].function;
  }
  FrameEngine engine(*index_, *clocks_, lines, workspace_, progress_);
  FrameQuestion question{{window.begin - clocks_->origin(), window.end - clocks_->origin()}, width, GridRule::at_most};
  Frame ids;
  Frame functions;
  engine.draw(question, ids);
  question.depth = 1;
  engine.draw(question, functions);
  parallel_for(lines.size(), [&](std::size_t at) {
    if (is_busy[at] == 0) return;
    Row row(*this, lines[at], window);
    row.owners = owners;
    rows[at] = row.cells(functions, ids, at);
  });
  return rows;
}

}  // namespace ranksight::hpcserver
