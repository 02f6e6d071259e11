// The rows that are neither messages nor blocking collectives, in exports.
#include <fcntl.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>

#if RANKSIGHT_HAS_OTF2
#include <otf2/otf2.h>
#endif

#include "export/exports.hpp"
#include "read/lane_writer.hpp"
#include "store/index_writer.hpp"
#include "store/stored_clocks.hpp"
#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

// In microseconds: a broadcast from 0 to 90, the tracer off from 20 to 40 into a call, and a flush from 60 to 65.
void write_interrupted_lane(Reading& reading) {
  const LaneId lane = reading.trace.lanes.add({});
  reading.trace.lanes.seal();
  LaneWriter writer(reading, lane);
  const auto call = [&](std::string_view name, Time begin, Time end, const Transfer& row) {
    writer.enter(begin, reading.trace.functions.intern(name));
    writer.transfer(row);
    writer.leave(end);
  };
  call("MPI_Ibcast", 0, 10'000,
       {.bytes = 64,
        .tag = 7,
        .peer = 0,
        .operation = Operation::collective_start,
        .collective = Collective::from_root});
  call("solve", 30'000, 50'000, {.time = 40'000, .began = 20'000, .bytes = 20'000, .operation = Operation::untraced});
  writer.transfer({.time = 60'000, .began = 60'000, .bytes = 5'000, .operation = Operation::flush});
  call("MPI_Wait", 80'000, 90'000, {.time = 90'000, .tag = 7, .operation = Operation::collective_complete});
  writer.finish();
}

class InterruptedRun : public ::testing::Test {
 protected:
  InterruptedRun() {
    const File output(::open(file.path().c_str(), O_RDWR | O_CLOEXEC), file.path());
    ContainerWriter writer(output);
    const auto read = [&](Trace& trace, Consumer& consumer) {
      Reading reading{trace, consumer, workspace, progress};
      write_interrupted_lane(reading);
    };
    write_index(read, workspace, progress, writer);
    writer.seal();
    index = std::make_unique<Index>(output);
    clocks.emplace(index->trace().lanes);
  }

  Cut whole() const { return {*index, *clocks, {LaneId{0}}, {}}; }

  Workspace workspace{std::uint64_t{1} << 30U, std::filesystem::temp_directory_path()};
  Progress progress;
  TemporaryFile file{""};
  std::unique_ptr<Index> index;
  std::optional<Clocks> clocks;
};

TEST_F(InterruptedRun, ChromeHasCallsThatNest) {
  Output output;
  export_chrome(whole(), graph_of(*index, workspace, progress), output);
  const std::string text = output.take();
  for (const std::string_view call : {R"x("(not recorded)","cat":"overhead","ts":20.000,"dur":10.000)x",
                                      R"x("(not recorded)","cat":"overhead","ts":30.000,"dur":10.000)x",
                                      R"x("(trace flush)","cat":"overhead","ts":60.000,"dur":5.000)x"})
    EXPECT_NE(text.find(call), std::string::npos) << text;
}

#if RANKSIGHT_HAS_OTF2 && OTF2_VERSION_MAJOR >= 3
using Otf2Records = std::vector<std::string>;

// Keeps a record as its time and its own fields.
template <class... Field>
OTF2_CallbackCode keep_otf2_record(OTF2_LocationRef /*location*/, OTF2_TimeStamp time, std::uint64_t /*position*/,
                                   void* records, OTF2_AttributeList* /*attributes*/, Field... fields) {
  std::string& text = static_cast<Otf2Records*>(records)->emplace_back(std::to_string(time) + ":");
  ((text += " " + std::to_string(fields)), ...);
  return OTF2_CALLBACK_SUCCESS;
}

TEST_F(InterruptedRun, Otf2HasItsOwnRecords) {
  const std::string folder = file.path() + ".archive";
  export_otf2(whole(), folder);
  OTF2_Reader* const reader = OTF2_Reader_Open((folder + "/traces.otf2").c_str());
  OTF2_Reader_SetSerialCollectiveCallbacks(reader);
  OTF2_Reader_OpenEvtFiles(reader);
  OTF2_EvtReader* const events = OTF2_Reader_GetEvtReader(reader, 0);
  OTF2_EvtReaderCallbacks* const callbacks = OTF2_EvtReaderCallbacks_New();
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks, keep_otf2_record);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks, keep_otf2_record);
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, keep_otf2_record);
  OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, keep_otf2_record);
  OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, keep_otf2_record);
  Otf2Records records;
  std::uint64_t count = 0;
  OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &records);
  OTF2_Reader_ReadAllLocalEvents(reader, events, &count);
  OTF2_EvtReaderCallbacks_Delete(callbacks);
  OTF2_Reader_Close(reader);
  std::filesystem::remove_all(folder);
  EXPECT_EQ(records, (Otf2Records{"0: 7", fmt::format("20000: {}", int{OTF2_MEASUREMENT_OFF}),
                                  fmt::format("40000: {}", int{OTF2_MEASUREMENT_ON}), "60000: 65000",
                                  fmt::format("90000: {} 0 0 64 64 7", int{OTF2_COLLECTIVE_OP_BCAST})}));
}
#endif

}  // namespace
}  // namespace ranksight::testing
