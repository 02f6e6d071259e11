// The commands that ask an index about places in time.
#include <fmt/format.h>
#include <unistd.h>

#include <memory>

#include "apps/cli/session.hpp"
#include "apps/cli/show.hpp"
#include "model/limits.hpp"
#include "views/find.hpp"
#include "views/frame.hpp"
#include "views/frame_picture.hpp"
#include "views/stacks.hpp"
#include "views/words/filter.hpp"

namespace ranksight {
namespace {

struct FindOptions {
  std::string name;
  bool is_pattern = false;
};

ExitStatus run_find(const FindOptions& own, const Options& options) {
  Session session(options, Access::by_time);
  const std::size_t most = options.format == OutputFormat::text ? options.top.in_text(20) : options.top.in_data();
  const Occurrences found = session->find(session->look_up(own.name, own.is_pattern), most);
  return session.show(find_answer(found, session->trace()));
}

struct FrameOptions {
  std::optional<std::size_t> width;
  std::optional<std::size_t> height;
  std::uint32_t depth = 0;
  std::string mark;
  std::string png;
};

FrameQuestion frame_question(const FrameOptions& own, const Options& options, Session& session) {
  FrameQuestion question{.window = session->window(), .width = own.width.value_or(1000), .depth = own.depth};
  if (!own.png.empty()) {
    question.height = 1000;
  } else if (options.format == OutputFormat::text) {
    question.width = own.width.value_or(Terminal::at(options.output.empty() ? STDOUT_FILENO : -1).width -
                                        frame_label_width(session->trace()));
    question.rule = GridRule::at_most;
    question.height = 64;
  }
  question.height = own.height.value_or(question.height);
  if (!own.mark.empty()) question.marked = session->look_up(own.mark, false);
  return question;
}

ExitStatus run_frame(const FrameOptions& own, Options options) {
  options.outputs = {{own.png}};
  Session session(options, Access::drawn);
  FrameEngine engine = session->frames();
  Frame frame;
  engine.draw(frame_question(own, options, session), frame);
  Answer answer = frame_answer(frame, session->trace(), own.mark, options.top);
  if (!own.png.empty()) {
    write_file(own.png, frame_png(frame, session->trace(), own.mark, filter_sentence(options)));
    answer.text = [](Page& /*page*/) {};
  }
  return session.show(answer);
}

}  // namespace

Command stack_command() {
  const auto time = std::make_shared<Time>();
  return {"stack",
          "What every thread was doing at one moment",
          "run/traces.otf2 --at 1.5s",
          {required(time_flag("--at", "The time; 0 is the earliest record", *time))},
          [time](const Options& options) {
            Session session(options, Access::by_time);

            const std::vector<LaneStack> stacks = session->stacks_at(*time);
            return session.show(stacks_answer(stacks, *time, session->trace(), options.top));
          }};
}

Command find_command() {
  const auto own = std::make_shared<FindOptions>();
  return {"find",
          "List every call of a function",
          "run/traces.otf2 --name '^MPI_File' --regex",
          {required(text_flag("--name", "NAME", "The function's exact name", own->name)),
           switch_flag("--regex", "NAME is a pattern, matched anywhere in a name", own->is_pattern)},
          [own](const Options& options) { return run_find(*own, options); }};
}

Command frame_command() {
  const auto own = std::make_shared<FrameOptions>();
  return {"frame",
          "Draw the timeline in the terminal or as a PNG",
          "run/traces.otf2 --until 2s --mark MPI_Barrier --png run.png",
          {count_flag("--width", "Cells across (default: the terminal's, or 1000)", 1, widest_frame,
                      [own](std::size_t count) { own->width = count; }),
           count_flag("--height", "At most this many rows; threads then share a row", 1, lane_limit.most,
                      [own](std::size_t count) { own->height = count; }),
           count_flag("--depth", "Show calls at this depth; 1 is outermost", 1, 1'000'000,
                      [own](std::size_t count) { own->depth = static_cast<std::uint32_t>(count); }),
           text_flag("--mark", "NAME", "Mark every cell where this function runs", own->mark),
           text_flag("--png", "FILE", "Draw it into this file", own->png)},
          [own](const Options& options) { return run_frame(*own, options); }};
}

}  // namespace ranksight
