// Writes one run as FOLDER/run.slog2 and FOLDER/run.clog2. In each step, each rank has a state `step` around the states
// `compute`, `MPI_Send` and `MPI_Recv`, and sends a message round a ring: five drawables.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Call {
  std::string_view name;
  int begin;  // microseconds into the step
  int end;
};

constexpr std::array<Call, 4> calls = {
    {{"step", 0, 95}, {"compute", 5, 55}, {"MPI_Send", 60, 70}, {"MPI_Recv", 72, 92}}};
constexpr int sent_at = 61;
constexpr int received_at = 91;
constexpr std::int32_t message_bytes = 4096;
constexpr std::size_t block_size = 65'536;

double seconds(int step, int microseconds) { return (step * 100.0 + microseconds) * 1e-6; }

template <class Number>
void put_one(std::string& bytes, Number number) {
  const auto little = std::bit_cast<std::array<char, sizeof number>>(number);
  bytes.append(little.rbegin(), little.rend());
}

template <class... Numbers>
std::string big(Numbers... numbers) {
  std::string bytes;
  (put_one(bytes, numbers), ...);
  return bytes;
}

std::string counted(std::string_view text) { return big(static_cast<std::int16_t>(text.size())).append(text); }
std::string padded(std::string_view text, std::size_t size) {
  return std::string(text).append(size - text.size(), '\0');
}

class Slog2Writer {
 public:
  Slog2Writer(const std::string& path, int ranks) : file_(path, std::ios::binary), ranks_(ranks) {}

  void write(int steps) {
    append(std::string(108, '\0'));
    const int steps_per_leaf = std::max(1, 320 / ranks_);
    const int depth = static_cast<int>(std::bit_width(static_cast<unsigned>((steps - 1) / steps_per_leaf)));
    const std::string root = write_node(depth, 0, steps, steps_per_leaf).substr(22);
    const std::string categories = append(category_table());
    std::string map = big(1) + counted("Process View") + big(1) + counted("world_rank") + big(ranks_);
    for (int rank = 0; rank < ranks_; ++rank) map += big(rank, rank);
    const std::string maps = append(map + counted(""));
    file_.seekp(0);
    file_ << counted("SLOG 2.0.6") << big(std::int16_t{2}, 65'536, static_cast<std::int16_t>(depth), 65'536)
          << padded(categories, 24) << maps << root;
  }

 private:
  // The pointer to the bytes.
  std::string append(const std::string& bytes) {
    const std::string pointer = next_pointer(bytes.size());
    file_ << bytes;
    size_ += bytes.size();
    return pointer;
  }

  std::string next_pointer(std::size_t size) const { return big(size_, static_cast<std::int32_t>(size)); }

  static std::string category_table() {
    const auto category = [](int index, std::string_view name, int topology, const std::string& info) {
      return big(index) + counted(name) + big(topology, -1, std::int16_t{1}) + info + std::string(18, '\0');
    };
    std::string table = big(5) + category(0, "message", 2, big(std::int16_t{1}) + counted("msg_size=") + counted("d"));
    for (int index = 1; const Call& call : calls) table += category(index++, call.name, 1, big(0));
    return table;
  }

  static std::string item(int category, const std::string& info, double from, int line, double to, int to_line) {
    return big('\0', category) + counted(info) + big(std::int16_t{2}, from, line, to, to_line);
  }

  std::string items(int first, int end) const {
    std::string arrows = big((end - first) * ranks_);
    std::string states = big((end - first) * ranks_ * 4);
    for (int step = first; step < end; ++step) {
      for (int rank = 0; rank < ranks_; ++rank) {
        arrows +=
            item(0, big(message_bytes), seconds(step, sent_at), rank, seconds(step, received_at), (rank + 1) % ranks_);
      }
      for (int index = 1; const Call& call : calls) {
        for (int rank = 0; rank < ranks_; ++rank) {
          states += item(index, "", seconds(step, call.begin), rank, seconds(step, call.end), rank);
        }
        ++index;
      }
    }
    return arrows + states;
  }

  // Returns the node's head. An inner node keeps the step between its children, as it would what straddles them.
  std::string write_node(int depth, int first, int end, int steps_per_leaf) {
    std::string body;
    if (end - first <= steps_per_leaf + 1) {
      body = items(first, end) + big(0);
    } else {
      const int middle = first + (end - first) / 2;
      body = items(middle, middle + 1) + big(2);
      body += write_node(depth - 1, first, middle, steps_per_leaf) + big(0, 0);
      body += write_node(depth - 1, middle + 1, end, steps_per_leaf) + big(0, 0);
    }
    std::string head = big(seconds(first, 0), seconds(end, -5), static_cast<std::int16_t>(depth), 0);
    head += next_pointer(34 + body.size());
    append(head + body);
    return head;
  }

  std::ofstream file_;
  int ranks_;
  std::uint64_t size_ = 0;
};

class Clog2Writer {
 public:
  Clog2Writer(const std::string& path, int ranks) : file_(path, std::ios::binary), ranks_(ranks) {}

  void write(int steps) {
    file_ << std::string(1024, '\0');
    for (int step = 0; step < steps; ++step) write_step(step);
    for (int index = 0; const Call& call : calls) {
      record(0, 0, 2, big(index, 2 * index, 2 * index + 1, 0) + padded("red", 24) + padded(call.name, 72));
      ++index;
    }
    end_block(0);
    std::string preamble =
        "CLOG-02.44 is_big_endian= TRUE block_size= 65536 max_comm_world_size= " + std::to_string(ranks_) +
        " max_thread_count= 1 known_eventID_start= 0 user_eventID_start= 600"
        " user_solo_eventID_start= 5000 commtable_fptr= " +
        std::to_string(blocks_) + " 65536 1024";
    std::ranges::replace(preamble, ' ', '\0');
    file_.seekp(0);
    file_ << preamble;
  }

 private:
  void write_step(int step) {
    const auto events = [&](int microseconds, int event) {
      for (int rank = 0; rank < ranks_; ++rank) record(seconds(step, microseconds), rank, 5, big(event, 0));
    };
    const auto messages = [&](int microseconds, int event, int distance) {
      for (int rank = 0; rank < ranks_; ++rank) {
        record(seconds(step, microseconds), rank, 7, big(event, 0, (rank + distance) % ranks_, 0, message_bytes, 0));
      }
    };
    events(calls[0].begin, 0);
    events(calls[1].begin, 2);
    events(calls[1].end, 3);
    events(calls[2].begin, 4);
    messages(sent_at, -101, 1);
    events(calls[2].end, 5);
    events(calls[3].begin, 6);
    messages(received_at, -102, ranks_ - 1);
    events(calls[3].end, 7);
    events(calls[0].end, 1);
  }

  void record(double time, int rank, int type, const std::string& body) {
    if (block_.size() + body.size() + 48 > block_size) end_block(1);
    block_ += big(time, 0, rank, 0, type) + body;
  }

  void end_block(int type) {
    file_ << padded(block_ + big(0.0, 0, 0, 0, type), block_size);
    block_.clear();
    ++blocks_;
  }

  std::ofstream file_;
  int ranks_;
  std::string block_;
  std::uint64_t blocks_ = 0;
};

}  // namespace

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() != 3) {
    std::cerr << "usage: generate_mpe FOLDER RANKS STEPS\n";
    return 2;
  }
  const int ranks = std::stoi(arguments[1]);
  const int steps = std::stoi(arguments[2]);
  Slog2Writer(arguments[0] + "/run.slog2", ranks).write(steps);
  Clog2Writer(arguments[0] + "/run.clog2", ranks).write(steps);
}
