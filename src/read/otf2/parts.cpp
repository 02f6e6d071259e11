#include "read/otf2/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight::otf2 {
namespace {

namespace fs = std::filesystem;

// Of the plain file if it exists, else of a compressed one; else empty.
std::string existing_form(const std::string& plain) {
  std::error_code ignored;
  if (fs::exists(plain, ignored)) return plain;
  for (const std::string_view suffix : compression_suffixes) {
    if (std::string path = plain + std::string(suffix); fs::exists(path, ignored)) return path;
  }
  return {};
}

// Empty unless the anchor has definitions beside it.
std::string stem_beside(const std::string& anchor) {
  fs::path path = without_compression_suffix(anchor);
  if (path.extension() != ".otf2") return {};
  path.replace_extension();
  return existing_form(path.string() + ".def").empty() ? "" : path.string();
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
std::string stem_of(const Input& anchor) {
  if (anchor.is_pipe()) {
    throw Error(
        fmt::format("{}: this is the anchor of an OTF2 archive, whose other files cannot be found from a pipe. Keep "
                    "the archive together and name its .otf2 file, or pipe a tar file of all of it.",
                    anchor.name()));
  }
  std::error_code ignored;
  const std::string target = fs::canonical(anchor.path(), ignored);
  for (const std::string& path : {anchor.path(), target}) {
    if (std::string stem = stem_beside(path); !stem.empty()) return stem;
  }
  if (const std::string name = fitting_name(target); !name.empty()) {
    throw Error(fmt::format("{}: an OTF2 anchor must be named after the files beside it. Rename it to {}.",
                            anchor.name(), name));
  }
  throw Error(fmt::format(
      "{}: this is only the anchor of an OTF2 archive. Keep NAME.otf2, NAME.def and the folder NAME side by side, "
      "under one name.",
      anchor.name()));
}

}  // namespace

Parts::Parts(const Input& anchor) : anchor_(anchor), stem_(stem_of(anchor)), others_{existing_form(stem_ + ".def")} {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(stem_, ignored)) {
    const std::string path = entry.path();
    const std::string plain(without_compression_suffix(path));
    if (plain == path || existing_form(plain) == path) others_.push_back(path);
  }
  std::ranges::sort(others_);
}

bool Parts::need_decoding() const {
  return !anchor_.is_plain() ||
         std::ranges::any_of(others_, [](const std::string& path) { return without_compression_suffix(path) != path; });
}

std::string Parts::decode_into(const ScratchFolder& folder, Diagnostics& diagnostics) const {
  const std::string name(file_name(stem_));
  anchor_.copy_to(folder.create(name + ".otf2", anchor_.name()), diagnostics);
  for (const std::string& path : others_) {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) continue;
    const std::string relative = name + std::string(without_compression_suffix(path).substr(stem_.size()));
    Input(path).copy_to(folder.create(relative, path), diagnostics);
  }
  return fmt::format("{}/{}", folder.path(), name);
}

}  // namespace ranksight::otf2
