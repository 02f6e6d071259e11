#include "base/input.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"

namespace ranksight {
namespace {

constexpr Flaw broken_gzip{"broken_gzip", "gzip file", "cut short or damaged; what came before the damage is kept"};

// zlib returns nothing of a request that meets damage, and decodes no more than twice its buffer ahead.
constexpr unsigned gzip_buffer = 16 * 1024;

bool is_regular(const File& file) {
  struct stat status{};
  return ::fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

ByteStream::ByteStream(const File& file)
    : stream_(gzdopen(::dup(file.descriptor()), "rb"), gzclose), label_(file.label()) {
  if (!stream_) throw Error(fmt::format("{}: cannot be read: {}.", label_, last_system_error()));
  gzbuffer(stream_.get(), gzip_buffer);
}

std::size_t ByteStream::decode(std::span<char> into) {
  std::size_t done = 0;
  while (done < into.size() && damage_.empty()) {
    const auto wanted = static_cast<unsigned>(std::min<std::size_t>(into.size() - done, std::size_t{2} * gzip_buffer));
    const int got = gzread(stream_.get(), &into[done], wanted);
    int status = Z_OK;
    gzerror(stream_.get(), &status);
    if (status == Z_ERRNO) throw Error(fmt::format("{}: cannot be read: {}.", label_, last_system_error()));
    if (status != Z_OK) ending_ = status == Z_BUF_ERROR ? "it ends too early" : "its data is corrupt";
    if (got <= 0) {
      damage_ = ending_;
      break;
    }
    done += static_cast<std::size_t>(got);
  }
  return done;
}

std::size_t ByteStream::read(std::span<char> into) {
  const std::size_t ready = peeked_.copy(into.data(), into.size());
  peeked_.erase(0, ready);
  return ready + decode(into.subspan(ready));
}

std::string_view ByteStream::peek(std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(read(bytes));
  peeked_.insert(0, bytes);
  return std::string_view(peeked_).substr(0, size);
}

bool ByteStream::is_compressed() const { return gzdirect(stream_.get()) == 0; }

std::uint64_t ByteStream::stored_position() const {
  return static_cast<std::uint64_t>(std::max<z_off_t>(gzoffset(stream_.get()), 0));
}

Input::Input(std::string path) : path_(std::move(path)) {
  const File file = path_ == "-" ? File(::dup(STDIN_FILENO), name()) : File::open(path_);
  auto bytes = std::make_shared<ByteStream>(file);
  head_ = bytes->peek(head_size);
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
  const std::shared_ptr<ByteStream> bytes = stream();
  std::vector<char> buffer(std::size_t{1} << 20U);
  std::uint64_t offset = 0;
  for (std::size_t size = bytes->read(buffer); size > 0; size = bytes->read(buffer)) {
    copy.write_at(offset, {buffer.data(), size});
    offset += size;
  }
  report_damage(*bytes, diagnostics);
  return copy;
}

void Input::report_damage(const ByteStream& stream, Diagnostics& diagnostics) const {
  if (!stream.damage().empty()) diagnostics.note(broken_gzip, {.text = fmt::format("{}: {}", name(), stream.damage())});
}

}  // namespace ranksight
