#include "apps/serve/crew.hpp"

#include "apps/serve/routes.hpp"

namespace ranksight {

// A request that will not do is refused by all alike, so they stay in step.
Response Crew::answer_together(Request& request) {
  auto question = std::tie(request.path, request.query);
  run_.engine.relay(question);
  const Query query(request, run_, &judgement_);
  return request.path == "/api/frame" ? frames_.answer(query) : overlay_route(query);
}

Response Crew::lead(const Request& request) {
  if (has_failed_) throw Error("a process of the viewer has failed.");
  try {
    Request copy = request;
    return answer_together(copy);
  } catch (const UsageError&) {
    throw;
  } catch (...) {
    failure_ = std::current_exception();
    has_failed_ = true;
    throw;
  }
}

void Crew::follow() {
  for (Request request;;) {
    try {
      answer_together(request);
    } catch (const UsageError&) {
      continue;
    }
  }
}

}  // namespace ranksight
