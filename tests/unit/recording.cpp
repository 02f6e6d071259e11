#include "unit/recording.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.hpp"
#include "formats/formats.hpp"
#include "read/job.hpp"

namespace ranksight::testing {
namespace {

class Recorder final : public Sink {
 public:
  static constexpr Needs needs{.timeline = true, .transfers = true};

  void begin_lane(LaneId lane) override { current_ = &lanes[lane]; }
  void add(const Batch& batch) override {
    current_->steps.insert(current_->steps.end(), batch.steps.begin(), batch.steps.end());
    current_->overlaps.insert(current_->overlaps.end(), batch.overlaps.begin(), batch.overlaps.end());
    current_->transfers.insert(current_->transfers.end(), batch.transfers.begin(), batch.transfers.end());
  }
  void merge(Recorder& other) { lanes.merge(other.lanes); }

  std::map<LaneId, LaneEvents> lanes;

 private:
  LaneEvents* current_ = nullptr;
};

}  // namespace

Recording::Recording(const Setup& setup, const std::function<void(Reading&)>& read) {
  with_workers(setup.workers, [&] {
    const Workspace workspace{setup.memory, std::filesystem::temp_directory_path()};
    Accumulated<Recorder> recorder;
    Progress progress;
    Reading reading{trace, recorder, workspace, progress, setup.shard_bytes};
    read(reading);
    lanes = std::move(recorder.merged().lanes);
  });
}

Recording::Recording(const Setup& setup, const std::vector<std::string>& paths)
    : Recording(setup, [&](Reading& reading) { find_job(paths, all_formats()).read(reading); }) {}

void Recording::replay(Consumer& consumer) const {
  for (const auto& [lane, events] : lanes) {
    Sink& sink = consumer.local();
    sink.begin_lane(lane);
    sink.add({events.steps, events.overlaps, events.transfers});
    sink.end_lane();
  }
}

std::string Recording::text() const {
  const auto path = [&](ContextId context) { return joined(trace.path(context), ";"); };
  std::string text;
  for (const LaneId id : trace.lanes.all()) {
    const Lane& lane = trace.lanes[id];
    text += fmt::format("lane {} {} '{}' {} '{}' {} {}\n", lane.rank, lane.thread, lane.name, name_of(lane.kind),
                        lane.host, lane.extent.first, lane.extent.last);
    if (!lanes.contains(id)) continue;
    const LaneEvents& events = lanes.at(id);
    for (const Step& step : events.steps)
      text += fmt::format("{} {} {}\n", step.time, raw(step.kind), path(step.context));
    for (const Overlap& one : events.overlaps) {
      text += fmt::format("overlap {} {} {} {}\n", one.begin, one.cut, one.end, path(one.context));
    }
    for (const Transfer& one : events.transfers) {
      const Site& site = trace.sites[one.site];
      text += fmt::format("{} {} {} {} {} {} {} {} {} {}:{} {} {}\n", name_of(one.operation), name_of(one.type),
                          one.began, one.time, one.bytes, one.peer, one.tag, one.step, one.internal, site.file,
                          site.line, site.detail, path(one.context));
    }
  }
  for (const Warning& warning : trace.diagnostics.warnings()) text += warning.text + "\n";
  return text;
}

TemporaryFile::TemporaryFile(std::string_view bytes) : path_(std::filesystem::temp_directory_path() / "test-XXXXXX") {
  File(::mkstemp(path_.data()), path_).write_at(0, bytes);
}

TemporaryFile::~TemporaryFile() { ::unlink(path_.c_str()); }

std::string repository_path(std::string_view relative) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return (folder / RANKSIGHT_ROOT_FROM_TESTS / relative).lexically_normal();
}

std::string file_bytes(const std::string& path) { return std::string(MappedFile(File::open(path)).bytes()); }

}  // namespace ranksight::testing
