#include "base/gzip_reader.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include <random>

#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

// With every optional field of a header, and its checksum.
std::string part_of(std::string text, std::mt19937& random) {
  z_stream stream{};
  deflateInit2(&stream, static_cast<int>(random() % 10), Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY);
  std::string field(random() % 60'000, 'x');
  auto* const bytes = reinterpret_cast<Bytef*>(field.data());
  gz_header header{};
  header.extra = bytes;
  header.name = bytes + field.size() - std::min<std::size_t>(field.size(), 300);
  header.extra_len = static_cast<uInt>(field.size());
  header.hcrc = 1;
  if (random() % 2 == 0) deflateSetHeader(&stream, &header);
  std::string packed(deflateBound(&stream, text.size()) + 100, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::pair<std::string, std::string_view> text_and_damage(const std::string& stored, std::mt19937& random) {
  const TemporaryFile file(stored);
  GzipReader reader(File::open(file.path()));
  std::string text;
  for (bool is_full = true; is_full;) {
    std::string piece(1 + random() % (random() % 2 == 0 ? 10 : 200'000), '\0');
    const std::size_t size = reader.read(piece);
    text.append(piece, 0, size);
    is_full = size == piece.size();
  }
  return {text, reader.damage()};
}

void expect_what_zlib_has_packed(std::mt19937& random) {
  std::string text;
  std::string stored;
  std::size_t last_part = 0;
  for (auto parts = 1 + random() % 5; parts > 0; --parts) {
    std::string own(random() % 4 == 0 ? random() % 3 : random() % 200'000, '\0');
    for (char& letter : own) letter = static_cast<char>('a' + random() % 16);
    text += own;
    last_part = stored.size();
    stored += part_of(own, random);
  }
  const std::pair<std::string, std::string_view> whole(text, "");
  EXPECT_TRUE(text_and_damage(stored + std::string(random() % 3, '\0'), random) == whole);
  EXPECT_TRUE(text_and_damage(text, random) == whole);

  const auto [start, damage] =
      text_and_damage(stored.substr(0, last_part + 2 + random() % (stored.size() - last_part - 2)), random);
  EXPECT_TRUE(text.starts_with(start));
  EXPECT_EQ(damage, "it ends too early");

  stored[stored.size() - 1 - random() % 8] ^= 1;
  EXPECT_EQ(text_and_damage(stored, random).second, "its data is corrupt");
}

TEST(GzipReader, GivesWhatZlibHasPackedAndNoticesDamage) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    expect_what_zlib_has_packed(random);
  }
}

}  // namespace
}  // namespace ranksight::testing
