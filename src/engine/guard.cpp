#include "engine/guard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.hpp"
#include "base/unpack.hpp"
#include "formats/formats.hpp"
#include "store/container.hpp"

namespace ranksight {
namespace {

// How the files start that belong to a trace but are no input by themselves: OTF2's definitions and events, in both
// byte orders, and the metrics of a legacy HPCToolkit database.
constexpr auto companion_starts = std::to_array<std::string_view>({"\x03\x42", "\x03\x23", "HPCPROF-"});

// What the file is, if it must be kept. Else empty.
std::string reason_to_keep(const Input& file, OutputKind kind) {
  // No output is packed, so there is no need to unpack it to know that it is something else.
  if (!file.is_plain() || is_packed_folder(file)) return "a compressed file or an archive, which may hold a trace";
  const std::string_view head = file.head();
  if (starts_like_container(head)) return kind == OutputKind::index ? "" : "an index of a trace";
  for (const Format& format : all_formats()) {
    if (!format.recognises(file)) continue;
    const bool is_own_export = format.standing != nullptr && format.standing(file) == Standing::own_export;
    return is_own_export && kind == OutputKind::chrome_export ? "" : fmt::format("a trace ({})", format.name);
  }
  const auto is_start = [head](std::string_view start) { return head.starts_with(start); };
  return std::ranges::any_of(companion_starts, is_start) ? "a part of a trace" : "";
}

}  // namespace

void refuse_to_replace_trace(const std::string& path, OutputKind kind) {
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_regular_file(path, ignored) || std::filesystem::is_empty(path, ignored))
    return;
  if (const std::string reason = reason_to_keep(Input(path), kind); !reason.empty()) {
    throw UsageError(fmt::format(
        "{} is {}, and is not overwritten. Name another file for the output, or remove this one first.", path, reason));
  }
}

}  // namespace ranksight
