#include "apps/cli/show.hpp"

#include <fmt/format.h>

#include "base/unicode.hpp"

namespace ranksight {

ExitStatus show_warnings(std::span<const Warning> warnings, const Options& options) {
  const bool failed = options.strict && !warnings.empty();
  if (!options.quiet || failed) {
    for (const Warning& warning : warnings)
      std::fputs(fmt::format("warning: {}\n", printable(warning.text)).c_str(), stderr);
  }
  return failed ? ExitStatus::gate_failed : ExitStatus::done;
}

ExitStatus show_answer(const Answer& answer, std::span<const Warning> warnings, const Options& options) {
  Output output(options.output);
  write_answer(answer, warnings, options.format, output);
  return show_warnings(warnings, options);
}

}  // namespace ranksight
