#include "engine/outputs.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/pending_file.hpp"
#include "base/replacing.hpp"
#include "team/team.hpp"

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

void check_outputs(const RunRequest& request, const Source& source) {
  if (!team_of(request.workspace).leads()) return;
  for (const PlannedOutput& output : request.outputs) {
    const PlannedOutput& first = request.outputs.front();
    if (&output != &first && !names_a_stream(output.path) && is_same_place(output.path, first.path))
      throw UsageError(fmt::format("two outputs would go to {}. Give each a file of its own.", output.path));
    source.refuse_to_overwrite(output.path);
    refuse_to_replace_trace(output.path, output.kind);
  }
}

}  // namespace ranksight
