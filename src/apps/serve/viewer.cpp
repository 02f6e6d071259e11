#include "apps/serve/viewer.hpp"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "apps/serve/routes.hpp"
#include "apps/serve/viewer_assets.hpp"
#include "base/file_watch.hpp"
#include "render/colours.hpp"
#include "views/report_page.hpp"

namespace ranksight {
namespace {

constexpr unsigned not_found = 404;
constexpr unsigned not_yet = 503;

struct Route {
  std::string_view path;
  Response (*answer)(const Query&);
  bool is_quick;
  bool needs_judgement = false;
};

constexpr auto plain_routes = std::to_array<Route>({{"/api/run", run_route, true},
                                                    {"/api/verdict", verdict_route, true, true},
                                                    {"/api/lanes", lanes_route, true},
                                                    {"/api/names", names_route, true},
                                                    {"/api/call", call_route, true},
                                                    {"/api/nesting", nesting_route, true},
                                                    {"/api/overlay", overlay_route, true},
                                                    {"/api/next", next_route, true},
                                                    {"/api/transfer", transfer_route, false},
                                                    {"/api/hits", hits_route, false},
                                                    {"/api/ranks", ranks_route, false, true},
                                                    {"/api/profile", profile_route, false},
                                                    {"/api/sites", sites_route, false},
                                                    {"/api/matrix", matrix_route, false},
                                                    {"/api/source", source_route, false},
                                                    {"/api/lengths", lengths_route, false}});

}  // namespace

Viewer::Viewer(const Address& address, std::size_t workers) : workers_(workers) {
  server_.emplace(address, [this](const Request& request) { return answer(request); });
}

void Viewer::show_progress(std::uint64_t done, std::uint64_t total) {
  done_ = done;
  total_ = total;
}

void Viewer::show_run(const ServedRun& run) {
  frames_.emplace(run, run.engine.request().workspace.without_team());
  run_ = &run;
}

void Viewer::show_judgement(const Judgement& judgement) {
  const ServedRun& run = *run_;
  if (run.engine.has_followers()) crew_.emplace(run, judgement);
  judgement_ = &judgement;
}

void Viewer::wait() {
  while (true) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    refuse_changed_files();
    if (crew_) crew_->rethrow_failure();
  }
}

// A fabric test has no timeline, and its report's page has the heat maps.
Response Viewer::page(std::string_view path) const {
  const ServedRun* const run = run_;
  const Judgement* const judgement = judgement_;
  Output output;
  if (judgement != nullptr && (path == "/report" || run->index.outline().is_fabric_test())) {
    write_report_page(judgement->report, {}, {}, run->index.trace(), run->warnings, output, server_->nonce());
  } else if (path == "/") {
    output.write(fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>ranksight</title><link rel="icon" href="data:,"><style nonce="{0}">{1}</style></head>
<body><script type="module" nonce="{0}">{2}</script></body></html>
)",
                             server_->nonce(), viewer_colours_style().append(viewer_style), viewer_script));
  } else {
    return refusal(not_yet, "The run is still being judged.");
  }
  return {.type = "text/html; charset=utf-8", .body = output.take()};
}

Response Viewer::status() const {
  return json_response([this](JsonWriter& json) {
    json.field("indexed", run_ != nullptr);
    json.field("judged", judgement_ != nullptr);
    json.field("done", done_.load());
    json.field("total", total_.load());
  });
}

Response Viewer::in_turn(std::mutex& queue, const Request& request, const std::function<Response()>& work) const {
  const std::scoped_lock lock(queue);
  Response response = refusal(not_yet, "The request was dropped, since its connection is closed.");
  if (request.is_abandoned()) return response;
  request.make_room();
  refuse_changed_files();
  with_workers(workers_, [&] { response = work(); });
  return response;
}

Response Viewer::answer(const Request& request) {
  const std::string& path = request.path;
  if (path == "/api/status") return status();
  if (path == "/" || path == "/report") return in_turn(detail_queue_, request, [&] { return page(path); });
  const auto* const route = std::ranges::find(plain_routes, path, &Route::path);
  if (route == plain_routes.end() && path != "/api/frame") return refusal(not_found, "There is no such route.");
  const Judgement* const judgement = judgement_;
  const ServedRun* const run = run_;
  if (!run) return refusal(not_yet, "The run is still being indexed.");
  const Query query(request, *run, judgement);
  if (judgement != nullptr && crew_ && Crew::answers(path))
    return in_turn(frame_queue_, request, [&] { return crew_->lead(request); });
  if (path == "/api/frame") return in_turn(frame_queue_, request, [&] { return frames_->answer(query); });
  if (route->needs_judgement && judgement == nullptr) return refusal(not_yet, "The run is still being judged.");
  return in_turn(route->is_quick ? detail_queue_ : table_queue_, request, [&] { return route->answer(query); });
}

}  // namespace ranksight
