#include "base/input.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "base/hash_map.hpp"

namespace ranksight {
namespace {

constexpr Flaw broken_gzip{"broken_gzip", "gzip file", "cut short or damaged; what came before the damage is kept"};
constexpr Flaw broken_compression{"broken_compression", "compressed file", broken_gzip.rest};

bool is_regular(const File& file) {
  struct stat status{};
  return ::fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

std::string_view without_compression_suffix(std::string_view path) {
  for (const std::string_view suffix : compression_suffixes) {
    if (path.ends_with(suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

Input::Input(std::string path) : path_(std::move(path)) {
  const File file = path_ == "-" ? File(::dup(STDIN_FILENO), name()) : File::open(path_);
  auto bytes = std::make_shared<ByteStream>(file);
  head_ = bytes->peek(head_size);
  head_hash_ = hash_bytes(head_);
  head_damage_ = bytes->damage();
  if (path_ != "-" && is_regular(file)) {
    stored_size_ = file.size();
    plain_ = !bytes->is_compressed();
  } else {
    pipe_ = std::move(bytes);
  }
}

std::shared_ptr<ByteStream> Input::stream() const {
  return pipe_ ? pipe_ : std::make_shared<ByteStream>(File::open(path_));
}

File Input::seekable(const Workspace& workspace, Diagnostics& diagnostics) const {
  if (plain_) return File::open(path_);
  File copy = workspace.scratch_file();
  copy_to(copy, diagnostics);
  return copy;
}

void Input::copy_to(const File& copy, Diagnostics& diagnostics) const {
  const std::shared_ptr<ByteStream> bytes = stream();
  std::vector<char> buffer(std::size_t{1} << 20U);
  std::uint64_t offset = 0;
  for (std::size_t size = bytes->read(buffer); size > 0; size = bytes->read(buffer)) {
    copy.write_at(offset, {buffer.data(), size});
    offset += size;
  }
  report_damage(*bytes, diagnostics);
}

void Input::report_damage(const ByteStream& stream, Diagnostics& diagnostics) const {
  if (stream.damage().empty()) return;
  diagnostics.note(stream.is_gzip() ? broken_gzip : broken_compression,
                   {.text = fmt::format("{}: {}", name(), stream.damage())});
}

}  // namespace ranksight
