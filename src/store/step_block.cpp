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

// Calls use(step, field) for each step.
template <unsigned Width, class Use>
void read_groups(const char* in, std::span<Step> steps, Use use) {
  constexpr std::uint64_t mask = (std::uint64_t{1} << Width % 64) - (Width == 64 ? 2 : 1);
  for (std::size_t first = 0;; first += group_fields, in += Width) {
#pragma GCC unroll 8
    for (unsigned at = 0; at < group_fields; ++at) {
      if (first + at == steps.size()) return;
      use(steps[first + at], load_little<std::uint64_t>(in + at * Width / 8) >> at * Width % 8 & mask);
    }
  }
}

template <unsigned Width>
void read_times(const char* in, std::uint64_t time, std::span<Step> steps) {
  read_groups<Width>(in, steps, [&](Step& step, std::uint64_t gap) { step.time = static_cast<Time>(time += gap); });
}

// Returns the greatest.
template <unsigned Width>
std::uint64_t read_codes(const char* in, std::uint64_t least, std::span<Step> steps) {
  std::uint64_t greatest = 0;
  read_groups<Width>(in, steps, [&](Step& step, std::uint64_t field) {
    const std::uint64_t code = least + field;
    greatest = std::max(greatest, code);
    step.context = static_cast<ContextId>(code >> 2U);
    step.kind = static_cast<StepKind>(code & 3U);
  });
  return greatest;
}

// An array of make(width) for each width from 0 to `Most`, which it is given as a constant.
template <unsigned Most, class Make>
consteval auto by_width(Make make) {
  return [&]<unsigned... Width>(std::integer_sequence<unsigned, Width...>) {
    return std::array{make(std::integral_constant<unsigned, Width>())...};
  }(std::make_integer_sequence<unsigned, Most + 1>());
}

constexpr auto group_writers = by_width<64>([](auto width) { return &write_groups<width>; });
constexpr auto time_readers = by_width<64>([](auto width) { return &read_times<width>; });
constexpr auto code_readers = by_width<32>([](auto width) { return &read_codes<width>; });

// Returns the column's end, past which it may write a group and eight bytes.
char* write_column(const BitFields& fields, std::uint64_t least, std::size_t count, unsigned width, char* out) {
  group_writers.at(width)(fields, least, count, out);
  return out + column_size(count, width);
}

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
  time_readers.at(gap_width)(in.rest().data(), static_cast<std::uint64_t>(first_time), steps);
  const std::uint64_t greatest_code = code_readers.at(code_width)(in.rest().data() + gaps_size, least_code, steps);
  const bool in_order =
      gap_width < 56 ? steps.back().time >= first_time : std::ranges::is_sorted(steps, {}, &Step::time);
  if (greatest_code >> 2U >= context_count || !in_order || !is_valid_time(first_time) ||
      !is_valid_time(steps.back().time)) {
    throw Malformed("a step is out of range");
  }
}

}  // namespace ranksight
