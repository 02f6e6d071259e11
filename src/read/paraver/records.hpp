// The lines of a trace, as numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ranksight::paraver {

enum class RecordKind : std::uint8_t { header, state, event, message, damaged, cut };

struct Record {
  RecordKind kind;
  std::uint32_t line;   // within the shard, from 0
  std::uint32_t first;  // of its numbers, which start at its CPU
  std::uint32_t count;
};

// The records of one shard. Comments, blank lines and communicators are left out.
struct Records {
  void parse(std::string_view text);

  std::span<const std::uint64_t> numbers_of(const Record& record) const {
    return std::span(numbers).subspan(record.first, record.count);
  }

  std::vector<Record> records;
  std::vector<std::uint64_t> numbers;
  std::string_view header;  // the first header's line
  std::uint32_t lines = 0;
};

}  // namespace ranksight::paraver
