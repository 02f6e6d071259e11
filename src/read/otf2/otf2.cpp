#include "read/otf2/otf2.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "read/input_paths.hpp"
#include "read/otf2/archive/archive.hpp"
#include "read/otf2/parts.hpp"

namespace ranksight::otf2 {
namespace {

// The mark of a header, a byte for the byte order, and the format's name.
bool is_anchor(const Input& input) {
  const std::string_view head = input.head();
  return head.size() >= 7 && head[0] == '\x03' && head.substr(2, 5) == std::string_view("OTF2\0", 5);
}

// The definitions of our export end with its one RMA window, right after the name that it gives that.
Standing standing_of(const Input& anchor) {
  constexpr std::string_view window_name("window\0", 7);
  const std::string path = std::filesystem::path(anchor.path()).replace_extension(".def");
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return Standing::trace;
  const File file = File::open(path);
  std::string tail(std::min<std::uint64_t>(file.size(), 24), '\0');
  file.read_at(file.size() - tail.size(), tail);
  return contains(tail, window_name) ? Standing::own_export : Standing::trace;
}

// The anchors of two archives may be equal.
std::string archive_of(const Input& anchor) { return anchor.path().substr(0, anchor.path().rfind(".otf2")); }

void read_decoded(const Parts& parts, Reading& reading) {
  const ScratchFolder folder(reading.workspace);
  const std::string stem = parts.decode_into(folder, reading.trace.diagnostics);
  const auto as_stored = [&](std::string_view text) { return with_paths_replaced(text, {{stem, parts.stem()}}); };
  try {
    read_archive(stem + ".otf2", reading);
  } catch (const Error& error) {
    throw Error(as_stored(error.what()));
  }
  reading.trace.diagnostics.reword(as_stored);
}

void read_anchor(std::span<const Input> inputs, Reading& reading) {
  if (inputs.size() > 1) {
    throw Error(fmt::format("{} and {} are two OTF2 archives, and each holds a whole run. Name one of them.",
                            inputs[0].name(), inputs[1].name()));
  }
  if (const Parts parts(inputs.front()); parts.need_decoding()) {
    read_decoded(parts, reading);
  } else {
    read_archive(parts.stem() + ".otf2", reading);
  }
}

}  // namespace

#if !RANKSIGHT_HAS_OTF2
void read_archive(const std::string& anchor, Reading& /*reading*/) {
  throw Error(
      fmt::format("{}: this is an OTF2 archive, but ranksight was built without libotf2. Install it (Debian: "
                  "libopen-trace-format2-dev) or put your site's otf2-config on the PATH, and build again "
                  "with RANKSIGHT_OTF2 on.",
                  anchor));
}
#endif

constexpr Format format{.name = "otf2",
                        .recognises = is_anchor,
                        .read = read_anchor,
                        .companions = [](const Input& anchor) { return Parts(anchor).others(); },
                        .is_shared_out = true,
                        .is_read_alone = [](const Input& anchor) { return Parts(anchor).need_decoding(); },
                        .standing = standing_of,
                        .owner_in_name = archive_of};

}  // namespace ranksight::otf2
