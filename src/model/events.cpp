#include "model/events.hpp"

#include <array>

namespace ranksight {

std::string_view name_of(Operation operation) {
  constexpr auto names =
      std::to_array<std::string_view>({"get", "put", "send", "barrier", "copy", "allocation", "receive", "collective",
                                       "send_complete", "collective_start", "collective_complete", "signal",
                                       "signalled", "file", "visit", "flush", "untraced", "launch", "launched"});
  return names.at(raw(operation));
}

std::string_view name_of(TransferType type) {
  constexpr auto names = std::to_array<std::string_view>({"", "LOCAL", "GLOBAL", "WAIT", "NOTIFYWAIT", "SINGLE"});
  return names.at(raw(type));
}

std::string_view name_of(AnnotationKind kind) {
  constexpr auto names = std::to_array<std::string_view>(
      {"details", "instant", "counter", "async_span", "flow_start", "flow_step", "flow_end"});
  return names.at(raw(kind));
}

}  // namespace ranksight
