#include "read/otf2/otf2.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "read/otf2/archive/archive.hpp"

namespace ranksight::otf2 {
namespace {

namespace fs = std::filesystem;

// The mark of a header, a byte for the byte order, and the format's name.
bool is_anchor(const Input& input) {
  const std::string_view head = input.head();
  return head.size() >= 7 && head[0] == '\x03' && head.substr(2, 5) == std::string_view("OTF2\0", 5);
}

bool has_definitions(fs::path anchor) {
  std::error_code ignored;
  return anchor.extension() == ".otf2" && fs::exists(anchor.replace_extension(".def"), ignored);
}

// The name that the anchor must have for the one archive that lies beside it; empty unless there is exactly one.
std::string fitting_name(const fs::path& anchor) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(anchor.parent_path(), ignored)) {
    fs::path path = entry.path();
    if (path.extension() == ".def" && fs::is_directory(path.replace_extension(), ignored)) {
      names.push_back(path.filename().string() + ".otf2");
    }
  }
  return names.size() == 1 ? names.front() : "";
}

// libotf2 finds the archive's other files by the anchor's name, so a link is followed to where they are.
std::string anchor_path(const Input& input) {
  if (!input.is_plain()) {
    throw Error(fmt::format(
        "{}: this is the anchor of an OTF2 archive, whose other files cannot be found from a pipe or a gzipped file. "
        "Unpack the whole archive and name its .otf2 file.",
        input.name()));
  }
  if (has_definitions(input.path())) return input.path();
  std::error_code ignored;
  const fs::path target = fs::canonical(input.path(), ignored);
  if (has_definitions(target)) return target;
  if (const std::string name = fitting_name(target); !name.empty()) {
    throw Error(fmt::format("{}: an OTF2 anchor must be named after the files beside it. Rename it to {}.",
                            input.name(), name));
  }
  throw Error(fmt::format(
      "{}: this is only the anchor of an OTF2 archive. Keep NAME.otf2, NAME.def and the folder NAME side by side, "
      "under one name.",
      input.name()));
}

std::vector<std::string> archive_files(const Input& input) {
  const fs::path stem = fs::path(anchor_path(input)).replace_extension();
  std::vector<std::string> paths = {stem.string() + ".def"};
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(stem, ignored)) paths.push_back(entry.path());
  std::ranges::sort(paths);
  return paths;
}

void read_anchor(std::span<const Input> inputs, Reading& reading) {
  if (inputs.size() > 1) {
    throw Error(fmt::format("{} and {} are two OTF2 archives, and each holds a whole run. Name one of them.",
                            inputs[0].name(), inputs[1].name()));
  }
  if constexpr (RANKSIGHT_HAS_OTF2 != 0) {
    read_archive(anchor_path(inputs.front()), reading);
  } else {
    throw Error(
        fmt::format("{}: this is an OTF2 archive, but ranksight was built without libotf2. Install it (Debian: "
                    "libopen-trace-format2-dev) or put your site's otf2-config on the PATH, and build again "
                    "with RANKSIGHT_OTF2 on.",
                    inputs.front().name()));
  }
}

}  // namespace

constexpr Format format{
    .name = "otf2", .recognises = is_anchor, .read = read_anchor, .companions = archive_files, .is_shared_out = true};

}  // namespace ranksight::otf2
