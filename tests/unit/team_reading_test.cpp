// One file read by a team, whose processes are threads here, beside the same file read alone.
#include <fcntl.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <random>
#include <set>
#include <thread>

#include "formats/formats.hpp"
#include "read/job.hpp"
#include "store/index_writer.hpp"
#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

struct Mailboxes {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::pair<std::size_t, std::size_t>, std::deque<std::string>> letters;  // by sender and receiver
  std::string failure;
};

class ThreadTransport final : public Transport {
 public:
  ThreadTransport(Mailboxes& boxes, std::size_t index) : boxes_(boxes), index_(index) {}

  void send(std::size_t to, std::string bytes) override {
    const std::scoped_lock lock(boxes_.mutex);
    boxes_.letters[{index_, to}].push_back(std::move(bytes));
    boxes_.changed.notify_all();
  }

  std::string receive(std::size_t from) override {
    std::unique_lock lock(boxes_.mutex);
    std::deque<std::string>& letters = boxes_.letters[{from, index_}];
    if (!boxes_.changed.wait_for(lock, std::chrono::minutes(2),
                                 [&] { return !letters.empty() || !boxes_.failure.empty(); }))
      throw Error("the team is out of step");
    if (letters.empty()) throw Dismissed();
    std::string bytes = std::move(letters.front());
    letters.pop_front();
    return bytes;
  }

  void finish_sends() override {}

 private:
  Mailboxes& boxes_;
  std::size_t index_;
};

void write_share(const std::string& input, const std::string& output, Team& team, std::size_t shard_bytes) {
  const File file(::open(output.c_str(), O_RDWR | O_CLOEXEC), output);
  const Workspace workspace{std::uint64_t{256} * 1024, std::filesystem::temp_directory_path(), &team};
  const Job job = find_job({&input, 1}, all_formats());
  Progress progress;
  ContainerWriter writer(file, team);
  const auto read = [&](Trace& trace, Consumer& consumer) {
    Reading reading{trace, consumer, workspace, progress, shard_bytes};
    job.read(reading);
  };
  write_index(read, workspace, progress, writer, false);
  writer.seal();
}

// Its bytes, which hold the warnings too, or else why there is none.
std::string index_by(std::size_t processes, const std::string& input, std::size_t shard_bytes) {
  const TemporaryFile output("");
  Mailboxes boxes;
  const auto work = [&](std::size_t index) {
    ThreadTransport transport(boxes, index);
    Team team(transport, processes, index);
    try {
      write_share(input, output.path(), team, shard_bytes);
    } catch (const Dismissed&) {
      return;
    } catch (const Error& error) {
      const std::scoped_lock lock(boxes.mutex);
      boxes.failure = error.what();
      boxes.changed.notify_all();
    }
  };
  std::vector<std::jthread> threads;
  while (threads.size() < processes) threads.emplace_back(work, threads.size());
  threads.clear();
  return boxes.failure.empty() ? file_bytes(output.path()) : boxes.failure;
}

class TeamReading : public ::testing::Test {
 protected:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  void expect_same(std::string_view bytes) {
    const TemporaryFile input(bytes);
    const std::size_t shard_bytes = 20 + below(below(2) == 0 ? 300 : 3000);
    const std::size_t processes = 2 + below(4);
    const std::string alone = index_by(1, input.path(), shard_bytes);
    EXPECT_TRUE(index_by(processes, input.path(), shard_bytes) == alone)
        << processes << " processes, shards of " << shard_bytes;
    indexes_ += starts_like_container(alone) ? 1 : 0;
  }

  // Whole, with some bytes changed, and cut short.
  void expect_same_however_damaged(std::string bytes) {
    expect_same(bytes);
    for (int left = 4; left > 0; --left) bytes[bytes.size() / 4 + below(bytes.size() * 3 / 4)] = "\"x:\n7}"[below(6)];
    expect_same(bytes);
    expect_same(bytes.substr(0, bytes.size() / 2 + below(bytes.size() / 2)));
  }

  std::string chrome_event(std::size_t time) {
    const std::string where = fmt::format(R"("pid":{},"tid":{},"ts":{})", below(3), below(3), time);
    const std::size_t id = below(40);
    switch (below(10)) {
      case 0:
        return fmt::format(R"({{"ph":"{}","name":"pair",{},"args":{{"id":{}}}}})", "BE"[below(2)], where, id);
      case 1:
        return fmt::format(R"({{"ph":"{}","name":"span","cat":"a","id":{},{}}})", "besfi"[below(5)], id % 3, where);
      case 2:
        return fmt::format(R"({{"ph":"M","name":"thread_name",{},"args":{{"name":"t{}"}}}})", where, id);
      case 3:
        return fmt::format(
            R"({{"ph":"X","cat":"kernel","name":"k{}","pid":9,"tid":{},"ts":{},"dur":{},"args":{{"correlation":{}}}}})",
            id % 4, below(2), below(30) == 0 ? 0 : time, below(20) == 0 ? 90'000 : 3, id);
      case 4:
        return fmt::format(
            R"({{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel",{},"dur":1,"args":{{"correlation":{}}}}})",
            where, id);
      default:
        return fmt::format(R"({{"ph":"X","name":"f{}",{},"dur":{}}})", id % 9, where, static_cast<int>(id) - 1);
    }
  }

  std::string paraver_record(std::size_t time) {
    const auto place = [&] { return fmt::format("1:1:{}:{}", 1 + below(3), 1 + below(below(50) == 0 ? 3 : 2)); };
    if (below(3) == 0) return fmt::format("1:{}:{}:{}:{}\n", place(), time, time + below(30), 1 + below(9));
    if (below(2) == 0) return fmt::format("2:{}:{}:50000002:{}\n", place(), time, below(2));
    return fmt::format("3:{0}:{1}:{1}:{2}:{1}:{3}:64:0\n", place(), time, place(), time + below(30));
  }

  int indexes() const { return indexes_; }

 private:
  std::mt19937 random_{1};
  int indexes_ = 0;
};

TEST_F(TeamReading, Chrome) {
  for (int round = 0; round < 12; ++round) {
    std::string text = R"({"traceEvents":[)";
    const std::size_t start = round % 2 == 0 ? 0 : 1'700'000'000'000'000;
    for (std::size_t event = 0; event < 400; ++event) text += chrome_event(start + 2 * event + below(9)) + ",\n";
    expect_same_however_damaged(text + chrome_event(start) + (round % 3 == 0 ? R"(],"baseTimeNanoseconds":7})" : "]}"));
  }
  EXPECT_GT(indexes(), 30);
}

TEST_F(TeamReading, Paraver) {
  for (int round = 0; round < 12; ++round) {
    std::string text = "#Paraver (01/01/2024 at 10:00):4000_ns:1(6):1:3(2:1,2:1,2:1),0\n";
    for (std::size_t record = 0; record < 400; ++record) text += paraver_record(10 * record + below(30));
    expect_same_however_damaged(text);
  }
  EXPECT_GT(indexes(), 30);
}

TEST_F(TeamReading, Gasnet) {
  std::string joined;
  for (const char* folder : {"tests/fixtures/gasnet", "examples/gasnet_stencil"}) {
    const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(repository_path(folder)), {});
    for (const std::filesystem::path& path : paths) {
      if (path.has_extension()) continue;
      expect_same_however_damaged(file_bytes(path));
      if (path.parent_path().filename() == "gasnet_stencil") joined += file_bytes(path);
    }
  }
  expect_same_however_damaged(joined);
  EXPECT_GT(indexes(), 50);
}

TEST_F(TeamReading, Slog2) {
  for (const char* name : {"subcomm", "threads"}) {
    const Input packed(repository_path(fmt::format("tests/fixtures/mpe/{}.slog2.gz", name)));
    for (int round = 0; round < 8; ++round) expect_same_however_damaged(std::string(packed.stream()->peek(1U << 20U)));
  }
  EXPECT_GT(indexes(), 30);
}

}  // namespace
}  // namespace ranksight::testing
