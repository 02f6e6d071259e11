#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "base/byte_marks.hpp"
#include "base/decimal.hpp"
#include "base/spill_sorter.hpp"
#include "base/unicode.hpp"
#include "base/units.hpp"

namespace ranksight::testing {
namespace {

TEST(Decimal, IsExactWhereADoubleIsNot) {
  EXPECT_EQ(parse_decimal("1712345678.123456789", 9), 1'712'345'678'123'456'789);
  EXPECT_EQ(parse_decimal("9223372036854775807", 0), std::numeric_limits<std::int64_t>::max());
}

TEST(Decimal, TakesEverySpelling) {
  for (const char* text : {"1.5", "+1.5", "001.500", "15e-1", "0.015E+2", ".15e1", "15.e-1"}) {
    EXPECT_EQ(parse_decimal(text, 3), 1500) << text;
  }
}

TEST(Decimal, RoundsHalvesAwayFromZero) {
  const std::vector<std::pair<const char*, int>> cases = {{"2.5", 3},  {"-2.5", -3}, {"2.4999", 2}, {"5e-1", 1},
                                                          {"5e-2", 0}, {"0e99", 0},  {"1e-300", 0}, {"0e300", 0}};
  for (const auto& [text, value] : cases) EXPECT_EQ(parse_decimal(text, 0), value) << text;
}

TEST(Decimal, RefusesOtherTextAndOverflow) {
  for (const char* text : {"", "-", ".", "e3", "1e", "1e+-2", "1.2.3", " 1", "1 ", "0x10", "nan", "--1", "1e19",
                           "1e300", "9223372036854775808", "9223372036854775807.5"}) {
    EXPECT_FALSE(parse_decimal(text, 0)) << text;
  }
}

TEST(Units, ReadsDurations) {
  for (const char* text : {"0.0015", "0.0015s", "1.5ms", " 1.5 MS ", "1500us", "1.5e6ns"}) {
    EXPECT_EQ(parse_duration(text), 1'500'000) << text;
  }
  for (const char* text : {"", "ms", "1 parsec", "1e30s"}) EXPECT_FALSE(parse_duration(text)) << text;
}

TEST(Units, ReadsSizes) {
  for (const char* text : {"1572864", "1572864B", "1536k", "1.5M", "1.5 mb", "1.5MiB"}) {
    EXPECT_EQ(parse_size(text), 1'572'864U) << text;
  }
  for (const char* text : {"", "G", "-1K", "1X", "8EiB"}) EXPECT_FALSE(parse_size(text)) << text;
}

TEST(Units, WritesThreeSignificantDigits) {
  const std::vector<std::pair<std::int64_t, std::string>> durations = {
      {0, "0 ns"},        {999, "999 ns"},      {1000, "1.00 us"},        {9996, "10.0 us"},
      {99'960, "100 us"}, {999'600, "1.00 ms"}, {-17'500'000, "-17.5 ms"}};
  for (const auto& [nanoseconds, text] : durations) EXPECT_EQ(duration_text(nanoseconds), text);
  EXPECT_EQ(size_text(1023), "1023 B");
  EXPECT_EQ(size_text(1536), "1.50 KiB");
}

TEST(Units, GroupsDigitsAndCountsNouns) {
  EXPECT_EQ(count_text(-123), "-123");
  EXPECT_EQ(count_text(-123'456), "-123,456");
  EXPECT_EQ(count_text(Int128{1} << 64U), "18,446,744,073,709,551,616");
  EXPECT_EQ(counted(1, "rank"), "1 rank");
  EXPECT_EQ(counted(4096, "rank"), "4,096 ranks");
}

TEST(Unicode, SpellsOutWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("é \x1b[0m\n\x7f"), R"(é \x1b[0m\x0a\x7f)");
  EXPECT_EQ(printable("\u009b\u200f\xff\xe6\x97"), R"(\u009b\u200f\xff\xe6\x97)");
}

TEST(Unicode, ReplacesEachInvalidByte) { EXPECT_EQ(valid_utf8("é\xff-\xc0\x80"), "é\uFFFD-\uFFFD\uFFFD"); }

TEST(Unicode, CutsBetweenCharactersByColumns) {
  EXPECT_EQ(display_width("a日本e\u0301"), 6U);
  EXPECT_EQ(first_columns("a日本", 4), "a日");
  EXPECT_EQ(first_columns("e\u0301x", 1), "e\u0301");
  EXPECT_EQ(last_columns("a日本", 3), "本");
  EXPECT_EQ(last_columns("abc", 9), "abc");
}

TEST(ByteMarks, AgreesWithAPlainSearch) {
  std::mt19937_64 random(1);
  ByteMarks marks;  // used again, so that marks of a longer text would show
  for (int round = 0; round < 400; ++round) {
    const std::size_t size = random() % 400;
    const std::size_t rarity = 1 + random() % 150;
    const char wanted = round % 2 == 0 ? '\n' : '\xff';
    std::vector<char> padded(size + 64);
    for (char& byte : padded) byte = random() % rarity == 0 ? wanted : 'x';
    const std::string_view text(padded.data(), size);
    marks.scan(text, wanted);
    for (std::size_t from = 0; from <= size; ++from) {
      ASSERT_EQ(marks.next(from), std::min(text.find(wanted, from), size)) << "round " << round << " from " << from;
    }
  }
}

struct NumberedRow {
  std::uint64_t key = 0;
  std::uint64_t number = 0;

  bool operator==(const NumberedRow&) const = default;
};

struct LesserKey {
  bool operator()(const NumberedRow& one, const NumberedRow& other) const { return one.key < other.key; }
};

// Each key is up to `disorder` above its place in the order, and many keys tie.
void expect_stable_sort(std::uint64_t rows, std::uint64_t disorder, std::uint64_t budget) {
  const Workspace workspace{.cache_option = std::filesystem::temp_directory_path()};
  SpillSorter<NumberedRow, LesserKey> sorter(workspace, budget);
  std::array<std::vector<NumberedRow>, 5> lists;  // only 1 and 3 get rows
  std::mt19937_64 random(rows + disorder);
  for (std::uint64_t number = 0; number < rows; ++number) {
    const std::size_t list = random() % 8 == 0 ? 1 : 3;
    lists[list].push_back({(number + random() % disorder) / 16, number});
    sorter.append(list, lists[list].back());
  }
  sorter.seal();
  for (std::size_t list = 0; list < lists.size(); ++list) {
    std::vector<NumberedRow> drained;
    for (auto cursor = sorter.drain(list); cursor.current(); cursor.advance()) drained.push_back(*cursor.current());
    std::ranges::stable_sort(lists[list], LesserKey{});
    EXPECT_TRUE(drained == lists[list]) << rows << " rows, disorder " << disorder << ", budget " << budget;
  }
}

TEST(SpillSorter, AgreesWithStableSortAtAnyBudget) {
  with_workers(3, [] {
    for (const std::uint64_t budget : {0U, 1000U, 200'000U, 1U << 30U}) {
      for (const std::uint64_t disorder : {1U, 40U, 100'000U}) {
        for (const std::uint64_t rows : {0U, 1U, 9U, 20'000U}) expect_stable_sort(rows, disorder, budget);
      }
    }
  });
}

}  // namespace
}  // namespace ranksight::testing
