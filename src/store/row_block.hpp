// Transfers, overlaps and annotations are kept in blocks of rows.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "model/event_codec.hpp"

namespace ranksight {

// The times that a row touches.
inline Extent extent_of(const Transfer& row) { return {std::min(row.began, row.time), row.time}; }
inline Extent extent_of(const Overlap& row) { return {row.cut, row.end}; }
inline Extent extent_of(const Annotation& row) { return {row.begin, row.end}; }

// Where a block ends depends on its rows alone.
template <class Row>
class RowEncoder {
 public:
  void add(const Row& row) {
    ByteWriter out(bytes_);
    encode(row, before_, out);
    before_ = row;
    extent_.cover(extent_of(row));
  }

  bool is_full() const { return bytes_.size() >= std::size_t{32} * 1024; }
  const std::string& bytes() const { return bytes_; }
  const Extent& extent() const { return extent_; }

  void clear() {
    bytes_.clear();
    before_ = {};
    extent_ = {};
  }

 private:
  std::string bytes_;
  Row before_{};
  Extent extent_;
};

// Replaces `rows`. Throws Malformed.
template <class Row>
void decode_rows(std::string_view bytes, std::vector<Row>& rows) {
  rows.clear();
  const Row none{};
  for (ByteReader in(bytes); !in.at_end();) {
    Row* const row = &rows.emplace_back();
    ::new (row)
        Row(decode(rows.size() == 1 ? none : row[-1], in));  // in place: a copy would wait for each field's store
  }
}

// For blocks of annotations, whose texts repeat.
std::string compressed(std::string_view bytes);
std::string decompressed(std::string_view bytes);

}  // namespace ranksight
