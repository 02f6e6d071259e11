#include "read/shards.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include <atomic>
#include <random>
#include <string>

#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

struct LinesSeen {
  std::string stitched;
  std::atomic<std::size_t> bytes_delivered = 0;
};

class LineCollector final : public ShardParser {
 public:
  explicit LineCollector(LinesSeen& seen) : seen_(seen) {}

  void parse(std::string_view text) override { text_ = text; }
  void stitch() override {
    EXPECT_TRUE(seen_.stitched.empty() || seen_.stitched.ends_with('\n')) << "a line came in parts";
    EXPECT_TRUE(text_.ends_with('\n') || text_.find('\n') == std::string_view::npos) << "a cut line did not come alone";
    seen_.stitched += text_;
  }
  void deliver() override { seen_.bytes_delivered += text_.size(); }

 private:
  LinesSeen& seen_;
  std::string_view text_;
};

struct LinesRead {
  std::string text;
  std::vector<Warning> warnings;
};

LinesRead read_lines_of(std::string_view bytes, const Setup& setup) {
  const TemporaryFile file(bytes);
  LinesSeen seen;
  const Recording recording(setup, [&](Reading& reading) {
    read_line_shards(Input(file.path()), reading, [&] { return std::make_unique<LineCollector>(seen); });
  });
  EXPECT_EQ(seen.bytes_delivered, seen.stitched.size());
  return {seen.stitched, recording.trace.diagnostics.warnings()};
}

std::string random_lines(std::size_t count) {
  std::mt19937_64 random(count);
  std::string text;
  for (std::size_t line = 0; line < count; ++line) {
    const std::size_t length = random() % (line % 10 == 0 ? 300 : 12);
    for (std::size_t at = 0; at < length; ++at) text += static_cast<char>('a' + random() % 26);
    text += '\n';
  }
  return text;
}

std::string gzip_of(std::string_view text) {
  const TemporaryFile file("");
  gzFile stream = gzopen(file.path().c_str(), "wb");
  gzfwrite(text.data(), 1, text.size(), stream);
  gzclose(stream);
  return file_bytes(file.path());
}

void expect_lines_at_any_cut(const std::string& stored, const std::string& text) {
  for (const std::size_t workers : {1U, 2U, 5U}) {
    for (const std::size_t shard_bytes : {1U, 2U, 7U, 64U, 1000U, 100'000U}) {
      const LinesRead read = read_lines_of(stored, {.workers = workers, .shard_bytes = shard_bytes});
      EXPECT_EQ(read.text, text) << workers << " workers, shards of " << shard_bytes;
      EXPECT_TRUE(read.warnings.empty());
    }
  }
}

TEST(LineShards, GiveEachLineOnceAndInOrder) {
  for (const std::string& text : {random_lines(60), random_lines(61) + "unended", std::string("\n\n"), std::string()}) {
    expect_lines_at_any_cut(text, text);
    expect_lines_at_any_cut(gzip_of(text), text);
  }
}

TEST(LineShards, DropOnlyALeadingByteOrderMark) {
  const std::string mark = "\xEF\xBB\xBF";
  expect_lines_at_any_cut(mark + "one\n" + mark + "two\n", "one\n" + mark + "two\n");
}

TEST(LineShards, KeepWhatComesBeforeTheCutInAGzipFile) {
  const std::string text = random_lines(20'000);
  const std::string stored = gzip_of(text);
  const std::string half = stored.substr(0, stored.size() / 2);
  const LinesRead whole = read_lines_of(half, {});
  EXPECT_TRUE(text.starts_with(whole.text));
  EXPECT_GT(whole.text.size(), text.size() * 48 / 100);
  ASSERT_EQ(whole.warnings.size(), 1U);
  EXPECT_EQ(whole.warnings.front().code, "broken_gzip");
  EXPECT_TRUE(read_lines_of(half, {.workers = 3, .shard_bytes = 777}).text == whole.text);
  EXPECT_TRUE(read_lines_of(stored.substr(0, stored.size() - 3), {}).text == text);
}

TEST(LineShards, DropTheRestOfAnOverlongLine) {
  const std::string kept(longest_line, 'x');
  EXPECT_TRUE(read_lines_of("a\n" + kept + "dropped\nb\n", {}).text == "a\n" + kept + "\nb\n");
}

}  // namespace
}  // namespace ranksight::testing
