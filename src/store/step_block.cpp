#include "store/step_block.hpp"

#include <utility>

#include "base/bytes.hpp"

namespace ranksight {
namespace {

constexpr std::size_t block_header_size = 6;

constexpr std::size_t column_size(std::size_t count, unsigned width) { return (count * width + 7) / 8; }

// One unaligned load must reach a whole field, wherever in a byte it starts.
unsigned field_width(std::uint64_t greatest) {
  const auto width = static_cast<unsigned>(std::bit_width(greatest));
  return width > 56 ? 64 : width;
}

std::uint32_t code_of(const Step& step) { return raw(step.context) << 2U | raw(step.kind); }

// Fields come in groups of eight, which fill whole bytes; the last group is filled up with zeros.
constexpr std::size_t group_fields = 8;
using BitFields = std::array<std::uint64_t, block_steps>;

// With the width known, every shift is a constant. Writes up to eight bytes past the last group.
template <unsigned Width>
void write_groups(const BitFields& fields, std::uint64_t least, std::size_t count, char* out) {
  for (std::size_t first = 0; first < count; first += group_fields) {
    std::uint64_t pending = 0;
#pragma GCC unroll 8
    for (unsigned at = 0; at < group_fields; ++at) {
      const std::uint64_t field = fields[first + at] - least;
      const unsigned filled = at * Width % 64;
      pending |= field << filled;
      if (filled + Width < 64) continue;
      std::memcpy(out, &pending, sizeof pending);
      out += sizeof pending;
      pending = field >> 1U >> (63 - filled);
    }
    std::memcpy(out, &pending, sizeof pending);
    out += Width % 8;
  }
}

// Returns the column's end, past which it may write a group and eight bytes.
char* write_column(const BitFields& fields, std::uint64_t least, std::size_t count, unsigned width, char* out) {
  static constexpr auto by_width = []<unsigned... Width>(std::integer_sequence<unsigned, Width...>) {
    return std::array{write_groups<Width>...};
  }(std::make_integer_sequence<unsigned, 65>());
  by_width.at(width)(fields, least, count, out);
  return out + column_size(count, width);
}

class ColumnReader {
 public:
  ColumnReader(const char* bytes, unsigned width)
      : bytes_(bytes), width_(width), mask_(width == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << width) - 1) {}

  std::uint64_t next() {
    const std::uint64_t field = load_little<std::uint64_t>(bytes_ + bit_ / 8) >> bit_ % 8 & mask_;
    bit_ += width_;
    return field;
  }

 private:
  const char* bytes_;
  std::size_t width_;
  std::uint64_t mask_;
  std::size_t bit_ = 0;
};

}  // namespace

void encode_steps(std::span<const Step> steps, std::string& bytes) {
  BitFields gaps;   // NOLINT(*-member-init): filled below
  BitFields codes;  // NOLINT(*-member-init): filled below
  std::uint64_t any_gap = 0;
  std::uint32_t least_code = code_of(steps.front());
  std::uint32_t greatest_code = 0;
  Time before = steps.front().time;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const std::uint32_t code = code_of(steps[index]);
    any_gap |= gaps[index] = static_cast<std::uint64_t>(steps[index].time - before);
    before = steps[index].time;
    codes[index] = code;
    least_code = std::min(least_code, code);
    greatest_code = std::max(greatest_code, code);
  }
  for (std::size_t index = steps.size(); index % group_fields != 0; ++index) {
    gaps[index] = 0;
    codes[index] = least_code;
  }
  const unsigned gap_width = field_width(any_gap);
  const unsigned code_width = field_width(greatest_code - least_code);
  ByteWriter header(bytes);
  header.little(static_cast<std::uint8_t>(gap_width));
  header.little(static_cast<std::uint8_t>(code_width));
  header.little(least_code);

  std::array<char, 12 * block_steps + 8> columns;  // NOLINT(*-member-init): filled below
  char* end = write_column(gaps, 0, steps.size(), gap_width, columns.data());
  end = write_column(codes, least_code, steps.size(), code_width, end);
  bytes.append(columns.data(), static_cast<std::size_t>(end - columns.data()));
}

void decode_steps(std::string_view bytes, Time first_time, std::uint32_t context_count, std::span<Step> steps) {
  ByteReader in(bytes);
  const unsigned gap_width = in.little<std::uint8_t>();
  const unsigned code_width = in.little<std::uint8_t>();
  const auto least_code = in.little<std::uint32_t>();
  const std::size_t gaps_size = column_size(steps.size(), gap_width);
  if ((gap_width > 56 && gap_width != 64) || code_width > 32 ||
      bytes.size() != block_header_size + gaps_size + column_size(steps.size(), code_width)) {
    throw Malformed("a block of steps has the wrong size");
  }
  ColumnReader gaps(in.rest().data(), gap_width);
  ColumnReader codes(in.rest().data() + gaps_size, code_width);
  auto time = static_cast<std::uint64_t>(first_time);
  std::uint64_t greatest_code = 0;
  for (Step& step : steps) {
    time += gaps.next();
    const std::uint64_t code = least_code + codes.next();
    greatest_code = std::max(greatest_code, code);
    step = {static_cast<Time>(time), static_cast<ContextId>(code >> 2U), static_cast<StepKind>(code & 3U)};
  }
  const bool in_order =
      gap_width < 56 ? steps.back().time >= first_time : std::ranges::is_sorted(steps, {}, &Step::time);
  if (greatest_code >> 2U >= context_count || !in_order || !is_valid_time(first_time) ||
      !is_valid_time(steps.back().time)) {
    throw Malformed("a step is out of range");
  }
}

}  // namespace ranksight
