#include "apps/cli/session.hpp"
#include "apps/cli/show.hpp"

namespace ranksight {
namespace {

RunRequest with_output(const Options& options, OutputKind kind) {
  RunRequest request = static_cast<const RunRequest&>(options);
  request.outputs.insert(request.outputs.begin(), {options.output, kind});
  return request;
}

Watcher with_bar(Watcher watcher, const Progress::Listener& draw) {
  if (!draw) return watcher;
  watcher.on_progress = [draw, also = watcher.on_progress](const Progress::State& state) {
    draw(state);
    if (also) also(state);
  };
  return watcher;
}

}  // namespace

Session::Session(const Options& options, Access access, const Watcher& watcher, OutputKind kind)
    : options_(options),
      bar_(options.quiet),
      run_(with_output(options, kind), access, with_bar(watcher, bar_.listener())) {}

ExitStatus Session::finish() {
  bar_.erase();
  return show_warnings(run_.warnings(), options_);
}

ExitStatus Session::show(const Answer& answer) {
  run_.dismiss_followers();
  bar_.erase();
  return show_answer(answer, run_.warnings(), options_);
}

}  // namespace ranksight
