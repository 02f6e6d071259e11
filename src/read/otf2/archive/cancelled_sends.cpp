#include "read/otf2/archive/cancelled_sends.hpp"

#include "base/hash_map.hpp"

namespace ranksight::otf2 {
namespace {

struct SendWatch {
  void start(std::uint32_t /*to*/, OTF2_CommRef /*comm*/, std::uint32_t /*tag*/, std::uint64_t /*bytes*/,
             std::uint64_t request) {
    open[request] = started++;
  }

  void forget(std::uint64_t request) { open.erase(request); }

  void cancel(std::uint64_t request) {
    if (const std::uint64_t* const number = look_up(open, request)) cancelled.insert(*number);
    forget(request);
  }

  IntegerMap<std::uint64_t> open;  // by request
  std::uint64_t started = 0;
  std::set<std::uint64_t> cancelled;
  CallbackGuard guard;
};

template <auto Method, class... Fields>
OTF2_CallbackCode tell_watch(OTF2_LocationRef /*location*/, OTF2_TimeStamp /*ticks*/, std::uint64_t /*position*/,
                             void* self, OTF2_AttributeList* /*attributes*/, Fields... fields) {
  SendWatch& watch = *static_cast<SendWatch*>(self);
  return watch.guard.run([&] { (watch.*Method)(fields...); });
}

}  // namespace

std::set<std::uint64_t> cancelled_sends(Reader& reader, OTF2_LocationRef location, const Survey& found) {
  if (!found.may_cancel) return {};
  const EventCallbacks callbacks;
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks.get(), tell_watch<&SendWatch::start>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks.get(), tell_watch<&SendWatch::forget>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks.get(), tell_watch<&SendWatch::forget>);
  OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks.get(), tell_watch<&SendWatch::cancel>);
  SendWatch watch;
  reader.read_events(location, found, callbacks.get(), &watch);
  watch.guard.rethrow();
  return std::move(watch.cancelled);
}

}  // namespace ranksight::otf2
