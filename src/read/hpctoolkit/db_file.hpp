#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/input.hpp"
#include "read/reading.hpp"

namespace ranksight::hpctoolkit {

// Items of one size, back to back.
struct DbArray {
  std::uint64_t begin = 0;
  std::uint64_t count = 0;
  std::uint64_t stride = 0;

  std::uint64_t operator[](std::uint64_t index) const { return begin + index * stride; }
};

// One file of a version 4 database. Whatever would be read past its end throws Malformed.
class DbFile {
 public:
  // Warns unless the file ends in `footer`, and throws Error for another version.
  DbFile(const Input& input, std::string_view footer, Reading& reading);

  const File& file() const { return file_; }
  const std::string& name() const { return name_; }
  std::uint64_t size() const { return mapped_.bytes().size(); }
  bool is_cut() const { return is_cut_; }

  template <class Number = std::uint64_t>
  Number field(std::uint64_t structure, std::uint64_t offset) const {
    return load_little<Number>(&checked_part(mapped_.bytes(), structure, offset + sizeof(Number))[offset]);
  }

  std::uint64_t section(std::uint64_t number) const { return field(16 + 16 * number, 8); }

  // The array whose pointer, count and stride lie at `header`. Only its items that are whole are counted.
  template <class Count>
  DbArray array(std::uint64_t header, std::uint64_t least_stride) const {
    return checked({field(header, 0), field<Count>(header, 8), field<std::uint8_t>(header, 8 + sizeof(Count))},
                   least_stride);
  }

  // Empty for a null pointer. A text of more than `most` bytes is Malformed.
  std::string_view text(std::uint64_t pointer, std::size_t most) const;

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  DbArray checked(DbArray array, std::uint64_t least_stride) const;

  std::string name_;
  File file_;
  MappedFile mapped_;
  bool is_cut_;
};

}  // namespace ranksight::hpctoolkit
