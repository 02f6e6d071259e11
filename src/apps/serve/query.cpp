#include "apps/serve/query.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "model/limits.hpp"

namespace ranksight {

std::string Query::text(std::string_view name) const {
  const auto found = request_.query.find(name);
  return found == request_.query.end() ? "" : found->second;
}

std::int64_t Query::number(std::string_view name, std::int64_t least, std::int64_t most,
                           std::optional<std::int64_t> otherwise) const {
  if (text(name).empty() && otherwise) return *otherwise;
  const std::optional<std::int64_t> value = parse_integer<std::int64_t>(text(name));
  if (!value || *value < least || *value > most)
    throw UsageError(fmt::format("`{}` must be a whole number from {} to {}.", name, least, most));
  return *value;
}

Time Query::time(std::string_view name, std::optional<Time> otherwise) const {
  return number(name, -time_limit / 4, time_limit / 4, otherwise);
}

std::size_t Query::width() const { return static_cast<std::size_t>(number("width", 1, 8192, 1000)); }

LaneId Query::lane() const {
  const std::span<const LaneId> lanes = run_.index.outline().lanes.shown();
  return lanes[static_cast<std::size_t>(number("lane", 0, std::ssize(lanes) - 1))];
}

FunctionId Query::function(std::string_view name) const {
  const std::optional<FunctionId> found = run_.index.trace().functions.find(text(name));
  if (!found || *found == FunctionId::idle) throw UsageError(fmt::format("`{}` is the name of no function.", name));
  return *found;
}

Window Query::window() const {
  const Window asked{time("from", Window{}.begin), time("until", Window{}.end)};
  if (asked.begin >= asked.end) throw UsageError("`from` must be earlier than `until`.");
  return asked;
}

Window Query::visible_window() const {
  const Window asked{time("from", 0), time("until", std::clamp<Time>(run_.clocks.span(), 1, time_limit / 4))};
  if (asked.begin >= asked.end) throw UsageError("`from` must be earlier than `until`.");
  return asked;
}

std::vector<LaneId> Query::visible_lanes() const {
  const std::vector<LaneId> all = selection().lanes(run_.index.outline().lanes);
  const auto most = static_cast<std::int64_t>(lane_limit.most);
  const std::int64_t first = std::min<std::int64_t>(number("first", 0, most, 0), std::ssize(all));
  return {all.begin() + first,
          all.begin() + std::min<std::int64_t>(first + number("count", 1, most, most), std::ssize(all))};
}

Response json_response(const std::function<void(JsonWriter&)>& write) {
  Output output;
  JsonWriter json(output);
  write(json);
  json.finish();
  return {.body = output.take()};
}

}  // namespace ranksight
