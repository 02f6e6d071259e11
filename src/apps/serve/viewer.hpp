#pragma once

#include <atomic>
#include <mutex>

#include "apps/serve/crew.hpp"
#include "apps/serve/frames.hpp"

namespace ranksight {

// Serves the page at once, and a run as soon as it is given one.
class Viewer {
 public:
  Viewer(const Address& address, std::size_t workers);

  const HttpServer& server() const { return *server_; }

  // In this order, from one thread. What they are given must outlive the viewer.
  void show_progress(std::uint64_t done, std::uint64_t total);
  void show_run(const ServedRun& run);
  void show_judgement(const Judgement& judgement);

  // Then serves for ever, unless the team fails or the index is changed.
  [[noreturn]] void wait();

 private:
  Response answer(const Request& request);
  Response page(std::string_view path) const;
  Response status() const;
  Response in_turn(std::mutex& queue, const Request& request, const std::function<Response()>& work) const;

  std::size_t workers_;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<std::uint64_t> total_ = 0;
  std::atomic<const ServedRun*> run_ = nullptr;
  std::atomic<const Judgement*> judgement_ = nullptr;
  std::optional<FrameService> frames_;
  std::optional<Crew> crew_;  // in a team, once the followers are free

  // A table that takes seconds must not hold up the pictures.
  std::mutex frame_queue_;
  std::mutex detail_queue_;
  std::mutex table_queue_;

  std::optional<HttpServer> server_;
};

}  // namespace ranksight
