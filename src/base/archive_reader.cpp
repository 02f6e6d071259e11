#include "base/archive_reader.hpp"

#include <archive.h>

#include <new>

#include "base/text.hpp"

namespace ranksight {

ArchiveReader::ArchiveReader() : reader_(archive_read_new(), archive_read_free) {
  if (!reader_) throw std::bad_alloc();
}

bool ArchiveReader::open(Pull pull) {
  pull_ = std::move(pull);
  buffer_.resize(std::size_t{64} * 1024);
  const auto read = [](archive* /*reader*/, void* self, const void** block) -> la_ssize_t {
    return static_cast<ArchiveReader*>(self)->next_block(block);
  };
  return archive_read_open(get(), this, nullptr, read, nullptr) == ARCHIVE_OK;
}

// No exception may pass through libarchive.
std::ptrdiff_t ArchiveReader::next_block(const void** block) noexcept {
  try {
    const std::size_t size = pull_(buffer_);
    pulled_ += size;
    *block = buffer_.data();
    return static_cast<std::ptrdiff_t>(size);
  } catch (...) {
    thrown_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

std::string ArchiveReader::failure() const {
  if (thrown_) std::rethrow_exception(thrown_);
  const char* const text = archive_error_string(get());
  return text ? std::string(trimmed(text)) : "its data is corrupt";
}

}  // namespace ranksight
