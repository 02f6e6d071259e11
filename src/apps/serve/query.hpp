// The parameters of a request. Each function throws UsageError for one that will not do.
#pragma once

#include "apps/serve/http.hpp"
#include "apps/serve/served_run.hpp"
#include "render/answer.hpp"

namespace ranksight {

class Query {
 public:
  Query(const Request& request, const ServedRun& run) : request_(request), run_(run) {}

  // Empty if it is absent.
  std::string text(std::string_view name) const;

  // Without `otherwise` it must be there.
  std::int64_t number(std::string_view name, std::int64_t least, std::int64_t most,
                      std::optional<std::int64_t> otherwise = {}) const;
  Time time(std::string_view name, std::optional<Time> otherwise = {}) const;
  std::size_t width() const;
  LaneId lane() const;
  FunctionId function(std::string_view name) const;

  // `from` and `until`; all of time where they are absent.
  Window window() const;

  // The same, by default the run.
  Window visible_window() const;

  Selection selection() const { return {text("ranks"), ""}; }

  // Of the selection's lanes, `count` from the `first` on.
  std::vector<LaneId> visible_lanes() const;

 private:
  const Request& request_;
  const ServedRun& run_;
};

// One JSON object, with the members that `write` gives.
Response json_response(const std::function<void(JsonWriter&)>& write);

}  // namespace ranksight
