#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include "export/absences.hpp"
#include "export/exports.hpp"
#include "export/otf2_operations.hpp"
#include "export/pending_archive.hpp"
#include "model/unrecorded.hpp"

#if RANKSIGHT_HAS_OTF2
#include <otf2/otf2.h>
#endif

namespace ranksight {

#if RANKSIGHT_HAS_OTF2
namespace {

constexpr OTF2_CommRef otf2_world = 0;
constexpr OTF2_RmaWinRef otf2_window = 0;

// libotf2 gathers smaller chunks in a buffer of this size, which it frees and then uses again if the disk is full.
constexpr std::uint64_t event_chunk_size = std::uint64_t{4} << 20U;

// OTF2 3 has added a last argument to several definitions.
#if OTF2_VERSION_MAJOR >= 3
#define SINCE_OTF2_3(argument) , argument
#else
#define SINCE_OTF2_3(argument)
#endif

OTF2_RegionRole role_for(const Role& kind) {
  if (kind.category == Category::synchronisation) return OTF2_REGION_ROLE_BARRIER;
  if (kind.category == Category::io) return OTF2_REGION_ROLE_FILE_IO;
  if (kind.category != Category::communication) return OTF2_REGION_ROLE_FUNCTION;
  if (kind.collective == Collective::none) return OTF2_REGION_ROLE_POINT2POINT;
  if (kind.collective == Collective::from_root) return OTF2_REGION_ROLE_COLL_ONE2ALL;
  if (kind.collective == Collective::to_root) return OTF2_REGION_ROLE_COLL_ALL2ONE;
  const bool is_other = kind.collective == Collective::other || kind.collective == Collective::loose;
  return is_other ? OTF2_REGION_ROLE_COLL_OTHER : OTF2_REGION_ROLE_COLL_ALL2ALL;
}

// libotf2 reports some failed writes only to its callback, and then returns success.
class ReportedFailure {
 public:
  ReportedFailure() : earlier_(OTF2_Error_RegisterCallback(remember, &first_)) {}
  ReportedFailure(const ReportedFailure&) = delete;
  ReportedFailure& operator=(const ReportedFailure&) = delete;
  ~ReportedFailure() { OTF2_Error_RegisterCallback(earlier_, nullptr); }

  OTF2_ErrorCode or_else(OTF2_ErrorCode returned) const { return first_ == OTF2_SUCCESS ? returned : first_; }

 private:
  static OTF2_ErrorCode remember(void* first, const char* /*file*/, std::uint64_t /*line*/, const char* /*function*/,
                                 OTF2_ErrorCode code, const char* /*format*/, va_list /*arguments*/) {
    OTF2_ErrorCode& kept = *static_cast<OTF2_ErrorCode*>(first);
    if (kept == OTF2_SUCCESS && code > OTF2_SUCCESS) kept = code;
    return code;
  }

  OTF2_ErrorCode first_ = OTF2_SUCCESS;
  OTF2_ErrorCallback earlier_;
};

// A location is a lane's place in the cut, and an MPI rank a rank's.
class Otf2Writer final : public CallListener {
 public:
  Otf2Writer(const Cut& cut, const std::filesystem::path& anchor, std::string label)
      : cut_(cut),
        trace_(cut.index.trace()),
        label_(std::move(label)),
        operations_(cut),
        absences_(cut),
        archive_(OTF2_Archive_Open(anchor.parent_path().c_str(), anchor.stem().c_str(), OTF2_FILEMODE_WRITE,
                                   event_chunk_size, OTF2_CHUNK_SIZE_MAX, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE),
                 OTF2_Archive_Close) {
    static const OTF2_FlushCallbacks flushing{
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    check(OTF2_Archive_SetFlushCallbacks(archive_.get(), &flushing, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_.get()));
    for (std::size_t location = 0; location < cut.lanes.size(); ++location) {
      if (places_.try_emplace(trace_.lanes[cut.lanes[location]].rank, masters_.size()).second)
        masters_.push_back(location);
    }
  }

  void write() {
    check(OTF2_Archive_OpenEvtFiles(archive_.get()));
    for (std::size_t location = 0; location < cut_.lanes.size(); ++location) {
      events_ = OTF2_Archive_GetEvtWriter(archive_.get(), location);
      own_place_ = places_.at(trace_.lanes[cut_.lanes[location]].rank);
      now_ = 0;
      started_.clear();
      const std::vector<Absence> absences = absences_.of(cut_.lanes[location]);
      absent_.assign(absences.begin(), absences.end());
      walk_calls(cut_, cut_.lanes[location], *this);
      write_absences_until(Window{}.end);
      check(OTF2_EvtWriter_GetNumberOfEvents(events_, &counts_.emplace_back()));
      check(OTF2_Archive_CloseEvtWriter(archive_.get(), events_));
    }
    check(OTF2_Archive_CloseEvtFiles(archive_.get()));
    // Readers expect local definitions, though there are none.
    check(OTF2_Archive_OpenDefFiles(archive_.get()));
    for (std::size_t location = 0; location < cut_.lanes.size(); ++location)
      check(OTF2_Archive_CloseDefWriter(archive_.get(), OTF2_Archive_GetDefWriter(archive_.get(), location)));
    check(OTF2_Archive_CloseDefFiles(archive_.get()));
    definitions_ = OTF2_Archive_GetGlobalDefWriter(archive_.get());
    define_clock_and_regions();
    define_locations();
    define_communicators();
    check(OTF2_Archive_Close(archive_.release()));
  }

  void begin(FunctionId function, Time time) override {
    check(OTF2_EvtWriter_Enter(events_, nullptr, stamp(time), raw(function) - 1));
  }

  void end(std::span<const WholeCall> calls) override {
    for (const WholeCall& call : calls)
      check(OTF2_EvtWriter_Leave(events_, nullptr, stamp(call.end), raw(call.function) - 1));
  }

  void transfer(const Transfer& one) override {
    if (one.operation == Operation::barrier || one.operation == Operation::collective) write_collective(one);
#if OTF2_VERSION_MAJOR >= 3
    if (one.operation == Operation::collective_start) start_collective(one);
    if (one.operation == Operation::collective_complete) complete_collective(one);
#endif
    const auto peer = places_.find(one.peer);
    if (peer == places_.end() || one.internal) return;
    const auto tag = static_cast<std::uint32_t>(one.tag);
    if (one.operation == Operation::send) {
      check(OTF2_EvtWriter_MpiSend(events_, nullptr, stamp(one.time), peer->second, joined(one, peer->second), tag,
                                   one.bytes));
    }
    if (one.operation == Operation::receive) {
      check(OTF2_EvtWriter_MpiRecv(events_, nullptr, stamp(one.time), peer->second, joined(one, peer->second), tag,
                                   one.bytes));
    }
    if (one.operation == Operation::put || one.operation == Operation::get) {
      const auto access = one.operation == Operation::put ? OTF2_EvtWriter_RmaPut : OTF2_EvtWriter_RmaGet;
      check(access(events_, nullptr, stamp(one.time), otf2_window, peer->second, one.bytes, 0));
    }
  }

 private:
  void check(OTF2_ErrorCode returned) const {
    if (const OTF2_ErrorCode status = failure_.or_else(returned); status != OTF2_SUCCESS) {
      throw Error(fmt::format("cannot write {}: {}. Make room, or name another folder.", label_,
                              OTF2_Error_GetDescription(status)));
    }
  }

  std::uint32_t root_of(const Transfer& collective) const {
    const auto root = places_.find(collective.peer);
    return root == places_.end() ? OTF2_UNDEFINED_UINT32 : root->second;
  }

  void write_collective(const Transfer& one) {
    const std::optional<OTF2_CollectiveOp> operation = operations_.of(one);
    if (!operation) return;
    check(OTF2_EvtWriter_MpiCollectiveBegin(events_, nullptr, stamp(one.began)));
    check(OTF2_EvtWriter_MpiCollectiveEnd(events_, nullptr, stamp(one.time), *operation, joined(one), root_of(one),
                                          one.bytes, one.bytes));
  }

#if OTF2_VERSION_MAJOR >= 3
  void start_collective(const Transfer& start) {
    if (start.collective != Collective::none && !operations_.of(start)) return;
    started_[start.tag] = start;
    check(OTF2_EvtWriter_NonBlockingCollectiveRequest(events_, nullptr, stamp(start.time), start.tag));
  }

  // The call that started it tells the operation.
  void complete_collective(const Transfer& end) {
    const auto entry = started_.extract(end.tag);
    if (!entry) return;
    const Transfer& start = entry.mapped();
    Transfer whole = end.collective == Collective::none ? start : end;
    whole.context = start.context;
    const std::optional<OTF2_CollectiveOp> operation = operations_.of(whole);
    if (!operation) return;
    const std::uint64_t bytes = std::max(start.bytes, end.bytes);
    check(OTF2_EvtWriter_NonBlockingCollectiveComplete(events_, nullptr, stamp(end.time), *operation, joined(whole),
                                                       root_of(whole), bytes, bytes, end.tag));
  }
#endif

  // Of records at one time, those of the program come after the measurement goes on and before it goes off.
  void write_absences_until(Time time) {
    for (; !absent_.empty() && absent_.front().begin < time; absent_.pop_front()) {
      const Absence& first = absent_.front();
      if (first.is_flush) {
        last_ = std::max(last_, first.end);
        check(OTF2_EvtWriter_BufferFlush(events_, nullptr, advance_to(first.begin),
                                         static_cast<OTF2_TimeStamp>(std::max<Time>(0, first.end))));
        continue;
      }
      if (!std::exchange(is_off_, true))
        check(OTF2_EvtWriter_MeasurementOnOff(events_, nullptr, advance_to(first.begin), OTF2_MEASUREMENT_OFF));
      if (first.end > time) return;
      check(OTF2_EvtWriter_MeasurementOnOff(events_, nullptr, advance_to(first.end), OTF2_MEASUREMENT_ON));
      is_off_ = false;
    }
  }

  // For a record of the program, before which the absences that are due are written.
  OTF2_TimeStamp stamp(Time time) {
    write_absences_until(time);
    return advance_to(time);
  }

  OTF2_TimeStamp advance_to(Time time) {
    now_ = std::max(now_, time);
    last_ = std::max(last_, now_);
    return static_cast<OTF2_TimeStamp>(now_);
  }

  // A communicator's members are those that are seen to use it.
  OTF2_CommRef joined(const Transfer& transfer, std::optional<std::uint32_t> peer = {}) {
    if (transfer.communicator >= paired_by_input) return otf2_world;
    const OTF2_CommRef number = numbers_.try_emplace(transfer.communicator, numbers_.size() + 1).first->second;
    members_[number].insert({own_place_, peer.value_or(own_place_)});
    return number;
  }

  OTF2_StringRef text(const std::string& content) {
    const auto [entry, is_new] = texts_.try_emplace(content, texts_.size());
    if (is_new) check(OTF2_GlobalDefWriter_WriteString(definitions_, entry->second, content.c_str()));
    return entry->second;
  }

  void define_clock_and_regions() {
    check(OTF2_GlobalDefWriter_WriteClockProperties(
        definitions_, 1'000'000'000, 0, static_cast<std::uint64_t>(last_) + 1 SINCE_OTF2_3(OTF2_UNDEFINED_TIMESTAMP)));
    const std::uint32_t count = trace_.functions.size();
    for (std::uint32_t id = 1; id < count; ++id) define_region(id - 1, trace_.functions[FunctionId{id}]);
    if (cut_.lacks_ranks() && !trace_.functions.find(missing_ranks_name))
      define_region(count - 1, {std::string(missing_ranks_name)});
  }

  void define_region(OTF2_RegionRef region, const Function& function) {
    const Site& site = trace_.sites[function.defined_at];
    const OTF2_StringRef name = text(function.name);
    OTF2_Paradigm paradigm = function.name.starts_with("MPI_") ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER;
    if (function.is_kernel()) paradigm = OTF2_PARADIGM_CUDA;
    check(OTF2_GlobalDefWriter_WriteRegion(
        definitions_, region, name, name, text(""),
        function.is_kernel() ? OTF2_RegionRole{OTF2_REGION_ROLE_FUNCTION} : role_for(function.role), paradigm,
        OTF2_REGION_FLAG_NONE, text(std::string(site.file)), static_cast<std::uint32_t>(site.line), 0));
  }

  void define_locations() {
    constexpr OTF2_LocationType gpu_stream = 2;
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, 0, text("machine"), text("machine"),
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    std::map<std::string, OTF2_SystemTreeNodeRef> nodes = {{"", 0}};
    for (const auto& [rank, place] : places_) {
      const std::string& host = trace_.lanes[cut_.lanes[masters_[place]]].host;
      const auto [node, is_new] = nodes.try_emplace(host, nodes.size());
      if (is_new)
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, node->second, text(host), text("node"), 0));
      check(OTF2_GlobalDefWriter_WriteLocationGroup(definitions_, place, text(fmt::format("Rank {}", rank)),
                                                    OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                    node->second SINCE_OTF2_3(OTF2_UNDEFINED_LOCATION_GROUP)));
    }
    for (std::size_t location = 0; location < cut_.lanes.size(); ++location) {
      const Lane& lane = trace_.lanes[cut_.lanes[location]];
      check(OTF2_GlobalDefWriter_WriteLocation(
          definitions_, location, text(lane.name.empty() ? fmt::format("thread {}", lane.thread) : lane.name),
          lane.kind == LaneKind::gpu ? gpu_stream : OTF2_LocationType{OTF2_LOCATION_TYPE_CPU_THREAD}, counts_[location],
          places_.at(lane.rank)));
    }
  }

  void define_group(OTF2_GroupRef id, OTF2_GroupType type, OTF2_GroupFlag flags,
                    const std::vector<std::uint64_t>& members) {
    check(OTF2_GlobalDefWriter_WriteGroup(definitions_, id, text(""), type, OTF2_PARADIGM_MPI, flags,
                                          static_cast<std::uint32_t>(members.size()), members.data()));
  }

  void define_communicators() {
    define_group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_FLAG_NONE, masters_);
    for (const auto& [rank, place] : places_) members_[otf2_world].insert(place);
    for (const auto& [number, members] : members_) {
      define_group(number + 1, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                   {members.begin(), members.end()});
      check(OTF2_GlobalDefWriter_WriteComm(definitions_, number, text(number == otf2_world ? "MPI_COMM_WORLD" : ""),
                                           number + 1, OTF2_UNDEFINED_COMM SINCE_OTF2_3(OTF2_COMM_FLAG_NONE)));
    }
    check(OTF2_GlobalDefWriter_WriteRmaWin(definitions_, otf2_window, text("window"),
                                           otf2_world SINCE_OTF2_3(OTF2_RMA_WIN_FLAG_NONE)));
  }

  const Cut& cut_;
  const Trace& trace_;
  std::string label_;
  Otf2Operations operations_;
  Absences absences_;
  ReportedFailure failure_;
  std::unique_ptr<OTF2_Archive, OTF2_ErrorCode (*)(OTF2_Archive*)> archive_;
  std::map<Rank, std::uint32_t> places_;
  std::vector<std::uint64_t> masters_;  // each rank's first location
  std::vector<std::uint64_t> counts_;   // of each location's events
  std::map<std::uint32_t, OTF2_CommRef> numbers_;
  std::map<OTF2_CommRef, std::set<std::uint32_t>> members_;
  std::map<std::string, OTF2_StringRef> texts_;
  OTF2_EvtWriter* events_ = nullptr;
  OTF2_GlobalDefWriter* definitions_ = nullptr;
  std::uint32_t own_place_ = 0;
  std::map<std::uint64_t, Transfer> started_;  // the lane's open non-blocking collectives, by tag
  std::deque<Absence> absent_;                 // those of the lane that have not ended
  bool is_off_ = false;
  Time now_ = 0;
  Time last_ = 0;
};

}  // namespace

void check_otf2_output(const std::string& path) { PendingArchive::refuse_existing(path); }

void export_otf2(const Cut& cut, const std::string& path) {
  if (cut.lanes.empty())
    throw Error("an OTF2 archive needs a lane, and there is none to export. `ranksight info` lists them.");
  PendingArchive pending(path);
  Otf2Writer(cut, pending.interim_anchor(), path).write();
  pending.commit();
}
#else
void check_otf2_output(const std::string& /*path*/) {
  throw Error(
      "this ranksight was built without libotf2, so it cannot write OTF2. Export to chrome, or build it with libotf2 "
      "2.1 or later.");
}

void export_otf2(const Cut& /*cut*/, const std::string& path) { check_otf2_output(path); }
#endif

}  // namespace ranksight
