#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "symbols/module.hpp"
#include "symbols/range_map.hpp"
#include "unit/recording.hpp"

namespace ranksight::symbols {
namespace {

// Builds and runs tests/programs/inlined.c in a folder of its own.
class InlinedProgram : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!can_open_modules()) GTEST_SKIP() << "this build has no libdw";
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
  }

  void TearDown() override { std::filesystem::remove_all(folder); }

  bool shell(const std::string& command) const {
    return std::system(fmt::format("cd '{}' && {}", folder, command).c_str()) == 0;
  }

  void build(const std::string& compiler) {
    ASSERT_TRUE(
        shell(fmt::format("{0} -O1 -fPIE -c '{1}' -o app.o && {0} -pie -Wl,--build-id=0x41424344 app.o -o app && "
                          "./app > addresses",
                          compiler, source)));
    std::ifstream(folder + "/addresses") >> in_inlined_call >> in_static_function;
  }

  std::unique_ptr<Module> opened(const std::string& build_id = "ABCD") {
    return open_module(folder + "/app", build_id, consulted, folder + "/debug");
  }

  // "FUNCTION: the comment on its line", or "FUNCTION" for a frame without a line.
  std::vector<std::string> frames_at(std::uint64_t address) {
    std::vector<std::string> frames;
    for (const auto& [function, place] : opened()->frames_at(address)) {
      std::ifstream file(place.file);
      std::string line;
      for (std::uint64_t number = 0; number < place.line; ++number) std::getline(file, line);
      frames.push_back(line.empty() ? function : function + ": " + line.substr(std::min(line.find("/*"), line.size())));
    }
    return frames;
  }

  using Frames = std::vector<std::string>;
  const Frames all_frames = {"innermost: /* in innermost */", "between: /* in between */", "main: /* in main */"};
  const std::string source = testing::repository_path("tests/programs/inlined.c");
  std::string folder = std::filesystem::temp_directory_path() / "symbols-XXXXXX";
  std::vector<FileState> consulted;
  std::uint64_t in_inlined_call = 0;
  std::uint64_t in_static_function = 0;
};

TEST_F(InlinedProgram, GivesItsFramesInnermostFirstInEveryFormOfDwarf) {
  for (const std::string flags : {"-gdwarf-4", "-gdwarf-5", "-g -gz", "-gdwarf-4 -gsplit-dwarf", "-g -gsplit-dwarf"}) {
    build("cc " + flags);
    EXPECT_EQ(frames_at(in_inlined_call), all_frames) << flags;
    EXPECT_EQ(frames_at(in_static_function), Frames{"print_caller: "}) << flags;
    EXPECT_EQ(frames_at(1), Frames{}) << flags;
  }
}

TEST_F(InlinedProgram, NeedsNoTableOfAddressRanges) {
  build("cc -g");
  ASSERT_TRUE(shell("objcopy --remove-section=.debug_aranges app"));
  EXPECT_EQ(frames_at(in_inlined_call), all_frames);
}

TEST_F(InlinedProgram, GivesTheSameFramesFromClang) {
  if (!shell("command -v clang > found")) GTEST_SKIP() << "there is no clang";
  for (const std::string flags : {"-gdwarf-4", "-gdwarf-5", "-g -gsplit-dwarf"}) {
    build("clang " + flags);
    EXPECT_EQ(frames_at(in_inlined_call), all_frames) << flags;
  }
}

TEST_F(InlinedProgram, NamesOnlyWhatItExportsOnceStripped) {
  build("cc -g -rdynamic");
  ASSERT_TRUE(shell("objcopy --strip-all app"));
  EXPECT_EQ(frames_at(in_inlined_call), Frames{"main"});
  EXPECT_EQ(frames_at(in_static_function), Frames{});
}

TEST_F(InlinedProgram, FindsItsDebugFileByBuildIdAndSaysWhereItLooked) {
  build("cc -g");
  ASSERT_TRUE(shell("objcopy --only-keep-debug app kept && objcopy --strip-all app"));
  EXPECT_EQ(frames_at(in_inlined_call), Frames{});
  EXPECT_TRUE(std::ranges::all_of(consulted, &FileState::is_current));
  ASSERT_TRUE(shell("mkdir -p debug/.build-id/41 && mv kept debug/.build-id/41/424344.debug"));
  EXPECT_FALSE(std::ranges::all_of(consulted, &FileState::is_current));
  EXPECT_EQ(frames_at(in_inlined_call), all_frames);
}

TEST_F(InlinedProgram, DoesNotWaitForAFifoInThePlaceOfItsSplitDwarf) {
  build("cc -g -gsplit-dwarf");
  ASSERT_TRUE(shell("rm app.dwo && mkfifo app.dwo"));
  EXPECT_EQ(frames_at(in_inlined_call), Frames{"main: /* in innermost */"});
}

TEST_F(InlinedProgram, DoesNotOpenAsAnotherBuild) {
  build("cc -g");
  EXPECT_EQ(opened("ABCE"), nullptr);
}

TEST(RangeMap, AgreesWithANumberForEachAddress) {
  std::mt19937 chance(1);
  RangeMap ranges;
  std::vector<std::optional<std::size_t>> plain(300);
  for (std::size_t number = 0; number < 200; ++number) {
    const std::size_t begin = chance() % 250;
    const std::size_t end = begin + chance() % 20;
    ranges.set(begin, end, number);
    for (std::size_t address = begin; address < end; ++address) plain[address] = number;
    for (std::size_t address = 0; address < plain.size(); ++address) ASSERT_EQ(ranges.at(address), plain[address]);
  }
}

}  // namespace
}  // namespace ranksight::symbols
