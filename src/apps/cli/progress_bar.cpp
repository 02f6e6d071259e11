#include "apps/cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace ranksight {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view erase_line = "\r\x1b[K";

bool can_draw() { return ::isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb"; }

}  // namespace

ProgressBar::ProgressBar(bool quiet)
    : next_draw_(std::chrono::steady_clock::now() + 500ms), is_shown_(!quiet && can_draw()) {}

Progress::Listener ProgressBar::listener() {
  if (!is_shown_) return {};
  return [this](const Progress::State& state) { draw(state); };
}

void ProgressBar::erase() {
  if (drawn_) std::fwrite(erase_line.data(), 1, erase_line.size(), stderr);
  drawn_ = false;
}

void ProgressBar::draw(const Progress::State& state) {
  const auto& [stage, pass, done, total] = state;
  constexpr std::size_t width = 30;
  const std::unique_lock lock(drawing_, std::try_to_lock);
  const auto now = std::chrono::steady_clock::now();
  if (!lock || now < next_draw_) return;
  next_draw_ = now + 100ms;
  drawn_ = true;
  const double fraction = std::min(1.0, share(done, total));
  const std::string filled(static_cast<std::size_t>(fraction * width), '#');
  const std::string part =
      total == 0 ? size_text(done) : fmt::format("[{:<{}}] {:3.0f}%", filled, width, 100 * fraction);
  const std::string which = pass > 1 ? fmt::format(", pass {}", pass) : "";
  std::fputs(fmt::format("{}{:<24} {}", erase_line, stage + which, part).c_str(), stderr);
}

}  // namespace ranksight
