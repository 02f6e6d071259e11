#include <fmt/format.h>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "export/exports.hpp"

namespace ranksight {

void export_folded(const Profile& profile, const Trace& trace, Output& output) {
  for (const ProfileRow& row : profile.rows) {
    if (row.exclusive.total == 0) continue;
    std::vector<std::string> path = row.path_in(trace);
    for (std::string& name : path) std::ranges::replace(name = printable(name), ';', ':');
    output.write(fmt::format("{} {}\n", joined(path, ";"), row.exclusive.total));
  }
}

}  // namespace ranksight
