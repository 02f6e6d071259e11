#include "apps/cli/outputs.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/pending_file.hpp"
#include "base/replacing.hpp"

namespace ranksight {
namespace {

bool is_same_place(const std::string& left, const std::string& right) {
  const auto place = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(link_target(path)), ignored);
  };
  return !left.empty() && !right.empty() && !place(left).empty() && place(left) == place(right);
}

}  // namespace

void check_outputs(const Options& options, const Source& source) {
  if (!options.workspace.team->leads()) return;
  source.refuse_to_overwrite(options.output);
  refuse_to_replace_trace(options.output, options.output_kind);
  for (const std::string& path : options.further_outputs) {
    if (!names_a_stream(path) && is_same_place(path, options.output))
      throw UsageError(fmt::format("two outputs would go to {}. Give each a file of its own.", path));
    source.refuse_to_overwrite(path);
    refuse_to_replace_trace(path);
  }
}

}  // namespace ranksight
