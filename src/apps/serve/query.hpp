// The parameters of a request. Each function throws UsageError for one that will not do.
#pragma once

#include "apps/serve/http.hpp"
#include "apps/serve/served_run.hpp"
#include "render/answer.hpp"

namespace ranksight {

class Query {
 public:
  Query(const Request& request, const ServedRun& served, const Judgement* known)
      : run(served), judgement(known), request_(request) {}

  const ServedRun& run;
  const Judgement* judgement;  // null until a pass over all events has made it

  // Empty if it is absent.
  std::string text(std::string_view name) const;

  // Without `otherwise` it must be there.
  std::int64_t number(std::string_view name, std::int64_t least, std::int64_t most,
                      std::optional<std::int64_t> otherwise = {}) const;
  Time time(std::string_view name, std::optional<Time> otherwise = {}) const;
  std::size_t width() const;
  LaneId lane() const;

  // The function that the parameter `exact` names, or else all that have the text `part` in their names. Rising.
  std::vector<FunctionId> functions(std::string_view exact = "name") const;

  // `from` and `until`; all of time where they are absent.
  Window window() const;

  // The same, by default the run.
  Window visible_window() const;

  // `ranks`; with a `count`, only those of the visible lanes.
  Selection selection() const;

  // The lanes of `ranks`, in the `order` that is asked for.
  std::vector<LaneId> ordered_lanes() const;

  // Of those, `count` from the `first` on.
  std::vector<LaneId> visible_lanes() const;
  std::string visible_ranks() const;

 private:
  const Request& request_;
};

// The fields `name`, `short` and `category`. Idleness stands for the work between calls.
void describe_function(Fields& fields, FunctionId id, const ServedRun& run);

void describe_lane(Fields& fields, const Lane& lane);

// One JSON object, with the members that `write` gives.
Response json_response(const std::function<void(JsonWriter&)>& write);

}  // namespace ranksight
