#include "read/hpctoolkit/db_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "read/flaws.hpp"

namespace ranksight::hpctoolkit {

DbFile::DbFile(const Input& input, std::string_view footer, Reading& reading)
    : name_(input.name()),
      file_(input.seekable(reading.workspace, reading.trace.diagnostics)),
      mapped_(file_),
      is_cut_(!mapped_.bytes().ends_with(footer)) {
  if (size() < 16) refuse("it ends within its header");
  if (const unsigned version = field<std::uint8_t>(0, 14); version != 4) {
    throw Error(fmt::format(
        "{}: this HPCToolkit database has version {}, and the latest that is known is 4. Look for a newer ranksight.",
        name_, version));
  }
  if (is_cut_) reading.trace.diagnostics.note(flaws::cut_file, {.text = name_});
}

DbArray DbFile::checked(DbArray array, std::uint64_t least_stride) const {
  if (array.count == 0) return array;
  if (array.stride < least_stride) throw Malformed("the items of an array are too small");
  const std::uint64_t whole = array.begin < size() ? (size() - array.begin) / array.stride : 0;
  if (whole < array.count && (!is_cut_ || whole == 0)) throw Malformed("an array runs past the end");
  array.count = std::min(array.count, whole);
  return array;
}

std::string_view DbFile::text(std::uint64_t pointer, std::size_t most) const {
  if (pointer == 0) return {};
  const std::string_view rest = pointer < size() ? mapped_.bytes().substr(pointer, most + 1) : std::string_view();
  const std::size_t end = rest.find('\0');
  if (end == std::string_view::npos) throw Malformed("a name has no end");
  return rest.substr(0, end);
}

void DbFile::refuse(std::string_view cause) const {
  throw Error(fmt::format("{}: this part of an HPCToolkit database is {}: {}. Copy it again, or run hpcprof again.",
                          name_, is_cut_ ? "cut short" : "damaged", cause));
}

}  // namespace ranksight::hpctoolkit
