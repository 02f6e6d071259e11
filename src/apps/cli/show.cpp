#include "apps/cli/show.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "views/filtered.hpp"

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
  write_answer(with_filter(answer, options), warnings, options.format, output);
  return show_warnings(warnings, options);
}

ExitStatus with_page_written(const std::string& path, const std::function<void(Output&)>& write,
                             const std::function<ExitStatus()>& show) {
  if (path.empty()) return show();
  try {
    Output page(path);
    write(page);
    page.finish();
  } catch (const Error&) {
    show();
    throw;
  }
  return show();
}

}  // namespace ranksight
