#include "read/otf2/archive/events.hpp"

#include "read/flaws.hpp"
#include "read/otf2/archive/calls.hpp"
#include "read/otf2/archive/cancelled_sends.hpp"
#include "read/otf2/archive/transfers.hpp"

#define SETTER(record) OTF2_EvtReaderCallbacks_Set##record##Callback

namespace ranksight::otf2 {
namespace {

// All that the callbacks of one location work on.
struct Receiver {
  Receiver(const Catalogue& catalogue, Reading& reading, LaneId lane)
      : scale(catalogue.scale),
        writer(reading, lane),
        calls(catalogue, reading.trace, writer),
        transfers(catalogue, reading.trace, writer, calls, reading.trace.lanes[lane].rank) {}

  template <class Handle>
  OTF2_CallbackCode at(OTF2_TimeStamp ticks, Handle handle) {
    const std::optional<Time> time = scale.time_of(ticks);
    if (time) return guard.run([&] { handle(latest = *time); });
    ++invalid_times;
    return OTF2_CALLBACK_SUCCESS;
  }

  TickScale scale;
  LaneWriter writer;
  Calls calls;
  Transfers transfers;
  CallbackGuard guard;
  Time latest = 0;
  std::uint64_t invalid_times = 0;
};

// Hands a record's time and fields to a method of one part of the receiver.
template <auto Part, auto Method, class... Fields>
OTF2_CallbackCode deliver(OTF2_LocationRef /*location*/, OTF2_TimeStamp ticks, std::uint64_t /*position*/, void* self,
                          OTF2_AttributeList* /*attributes*/, Fields... fields) {
  Receiver& receiver = *static_cast<Receiver*>(self);
  return receiver.at(ticks, [&](Time time) { ((receiver.*Part).*Method)(time, fields...); });
}

template <class... Fields>
OTF2_CallbackCode cover_time(OTF2_LocationRef /*location*/, OTF2_TimeStamp ticks, std::uint64_t /*position*/,
                             void* self, OTF2_AttributeList* /*attributes*/, Fields... /*fields*/) {
  Receiver& receiver = *static_cast<Receiver*>(self);
  return receiver.at(ticks, [&](Time time) { receiver.writer.cover(time); });
}

template <class... Setters>
void cover_times(OTF2_EvtReaderCallbacks* callbacks, Setters... setters) {
  (setters(callbacks, cover_time), ...);
}

// A record of any type counts for the span.
void cover_every_record(OTF2_EvtReaderCallbacks* callbacks) {
  cover_times(callbacks, SETTER(Unknown), SETTER(BufferFlush), SETTER(MeasurementOnOff), SETTER(Enter), SETTER(Leave),
              SETTER(MpiSend), SETTER(MpiIsend), SETTER(MpiIsendComplete), SETTER(MpiIrecvRequest), SETTER(MpiRecv),
              SETTER(MpiIrecv), SETTER(MpiRequestTest), SETTER(MpiRequestCancelled), SETTER(MpiCollectiveBegin),
              SETTER(MpiCollectiveEnd), SETTER(OmpFork), SETTER(OmpJoin), SETTER(OmpAcquireLock),
              SETTER(OmpReleaseLock), SETTER(OmpTaskCreate), SETTER(OmpTaskSwitch), SETTER(OmpTaskComplete),
              SETTER(Metric), SETTER(ParameterString), SETTER(ParameterInt), SETTER(ParameterUnsignedInt),
              SETTER(RmaWinCreate), SETTER(RmaWinDestroy), SETTER(RmaCollectiveBegin), SETTER(RmaCollectiveEnd),
              SETTER(RmaGroupSync), SETTER(RmaRequestLock), SETTER(RmaAcquireLock), SETTER(RmaTryLock),
              SETTER(RmaReleaseLock), SETTER(RmaSync), SETTER(RmaWaitChange), SETTER(RmaPut), SETTER(RmaGet),
              SETTER(RmaAtomic), SETTER(RmaOpCompleteBlocking), SETTER(RmaOpCompleteNonBlocking), SETTER(RmaOpTest),
              SETTER(RmaOpCompleteRemote), SETTER(ThreadFork), SETTER(ThreadJoin), SETTER(ThreadTeamBegin),
              SETTER(ThreadTeamEnd), SETTER(ThreadAcquireLock), SETTER(ThreadReleaseLock), SETTER(ThreadTaskCreate),
              SETTER(ThreadTaskSwitch), SETTER(ThreadTaskComplete), SETTER(ThreadCreate), SETTER(ThreadBegin),
              SETTER(ThreadWait), SETTER(ThreadEnd), SETTER(CallingContextEnter), SETTER(CallingContextLeave),
              SETTER(CallingContextSample), SETTER(IoCreateHandle), SETTER(IoDestroyHandle), SETTER(IoDuplicateHandle),
              SETTER(IoSeek), SETTER(IoChangeStatusFlags), SETTER(IoDeleteFile), SETTER(IoOperationBegin),
              SETTER(IoOperationTest), SETTER(IoOperationIssued), SETTER(IoOperationComplete),
              SETTER(IoOperationCancelled), SETTER(IoAcquireLock), SETTER(IoReleaseLock), SETTER(IoTryLock),
              SETTER(ProgramBegin), SETTER(ProgramEnd));
#if OTF2_VERSION_MAJOR >= 3
  cover_times(callbacks, SETTER(NonBlockingCollectiveRequest), SETTER(NonBlockingCollectiveComplete),
              SETTER(CommCreate), SETTER(CommDestroy));
#endif
}

void deliver_calls(OTF2_EvtReaderCallbacks* callbacks) {
  constexpr auto part = &Receiver::calls;
  SETTER(Enter)(callbacks, deliver<part, &Calls::enter>);
  SETTER(Leave)(callbacks, deliver<part, &Calls::leave>);
  SETTER(CallingContextEnter)(callbacks, deliver<part, &Calls::enter_context>);
  SETTER(CallingContextLeave)(callbacks, deliver<part, &Calls::leave_context>);
  SETTER(CallingContextSample)(callbacks, deliver<part, &Calls::sample>);
}

void deliver_transfers(OTF2_EvtReaderCallbacks* callbacks) {
  constexpr auto part = &Receiver::transfers;
  SETTER(MpiSend)(callbacks, deliver<part, &Transfers::send>);
  SETTER(MpiIsend)(callbacks, deliver<part, &Transfers::start_send>);
  SETTER(MpiIsendComplete)(callbacks, deliver<part, &Transfers::complete_send>);
  SETTER(MpiRecv)(callbacks, deliver<part, &Transfers::receive>);
  SETTER(MpiIrecvRequest)(callbacks, deliver<part, &Transfers::post>);
  SETTER(MpiIrecv)(callbacks, deliver<part, &Transfers::complete_receive>);
  SETTER(MpiRequestCancelled)(callbacks, deliver<part, &Transfers::cancel>);
  SETTER(MpiCollectiveBegin)(callbacks, deliver<part, &Transfers::begin_collective>);
  SETTER(MpiCollectiveEnd)(callbacks, deliver<part, &Transfers::end_collective>);
  SETTER(RmaCollectiveBegin)(callbacks, deliver<part, &Transfers::begin_collective>);
  SETTER(RmaCollectiveEnd)(callbacks, deliver<part, &Transfers::end_window_collective>);
  SETTER(RmaPut)(callbacks, deliver<part, &Transfers::put>);
  SETTER(RmaGet)(callbacks, deliver<part, &Transfers::get>);
  SETTER(RmaAtomic)(callbacks, deliver<part, &Transfers::atomic>);
  SETTER(RmaGroupSync)(callbacks, deliver<part, &Transfers::synchronise_group>);
  SETTER(IoOperationComplete)(callbacks, deliver<part, &Transfers::complete_io>);
  SETTER(BufferFlush)(callbacks, deliver<part, &Transfers::flush>);
  SETTER(MeasurementOnOff)(callbacks, deliver<part, &Transfers::switch_measurement>);
#if OTF2_VERSION_MAJOR >= 3
  SETTER(NonBlockingCollectiveRequest)(callbacks, deliver<part, &Transfers::start_collective>);
  SETTER(NonBlockingCollectiveComplete)(callbacks, deliver<part, &Transfers::complete_collective>);
#endif
}

}  // namespace

EventReading::EventReading(const Catalogue& catalogue, Reading& reading) : catalogue_(catalogue), reading_(reading) {
  cover_every_record(for_side_lanes_.get());
  cover_every_record(for_shown_lanes_.get());
  deliver_calls(for_shown_lanes_.get());
  if (reading.needs.transfers) deliver_transfers(for_shown_lanes_.get());
}

FileState EventReading::write_lane(Reader& reader, LaneId lane) const {
  Trace& trace = reading_.trace;
  const bool is_shown = trace.lanes[lane].kind != LaneKind::side;
  const OTF2_LocationRef location = trace.lanes[lane].tiebreak;
  const Survey found = reader.survey_events(location);
  Receiver receiver(catalogue_, reading_, lane);
  if (is_shown && reading_.needs.transfers) receiver.transfers.leave_out(cancelled_sends(reader, location, found));
  const FileState state =
      reader.read_events(location, found, (is_shown ? for_shown_lanes_ : for_side_lanes_).get(), &receiver);
  receiver.guard.rethrow();

  const Place place = trace.lanes.place(lane);
  trace.diagnostics.note(flaws::damaged_record, place, receiver.invalid_times);
  receiver.calls.finish(place);
  receiver.transfers.finish(place, receiver.latest);
  receiver.writer.finish();
  return state;
}

}  // namespace ranksight::otf2

#undef SETTER
