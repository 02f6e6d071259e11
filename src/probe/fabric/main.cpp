// ranksight-fabric: measures the bandwidth between every two ranks, and prints mpiGraph's text.
#include <algorithm>
#include <charconv>
#include <cstdio>
#include <optional>
#include <span>
#include <string_view>

#include "probe/fabric/extras.hpp"
#include "probe/fabric/launcher.hpp"

namespace ranksight::fabric {
namespace {

constexpr const char* usage = R"(Usage: mpiexec -n RANKS ranksight-fabric [SIZE TIMES WINDOW] > fabric.out

Measures the bandwidth and latency between every two ranks, checks the data, and retests slow pairs alone.
Each pair does TIMES rounds (100) of WINDOW messages (50) of SIZE bytes (16384). Then: ranksight report fabric.out
)";

std::optional<Settings> parse_settings(std::span<char*> arguments) {
  Settings settings;
  if (arguments.empty()) return settings;
  if (arguments.size() != 3) return std::nullopt;
  for (std::size_t at = 0; int* const value : {&settings.size, &settings.times, &settings.window}) {
    const std::string_view text = arguments[at++];
    const auto [stop, failure] = std::from_chars(text.begin(), text.end(), *value);
    if (failure != std::errc{} || stop != text.end() || *value < 1) return std::nullopt;
  }
  return settings;
}

Row measure_all_pairs(const World& world, const Settings& settings, Meter& meter) {
  const std::vector<double> zeros(static_cast<std::size_t>(world.size()));
  Row row{zeros, zeros, zeros};
  for (int distance = 1; distance < world.size(); ++distance) {
    world.print(std::to_string(distance) + " of " + std::to_string(world.size()) + " (" +
                fixed(100.0 * distance / world.size(), 1) + "%)\n");
    const int to = world.right(distance);
    const int from = world.left(distance);
    const Measured measured = meter.exchange(settings, to, from);
    row.send[static_cast<std::size_t>(to)] = measured.send;
    row.recv[static_cast<std::size_t>(from)] = measured.recv;
    row.latency[static_cast<std::size_t>(to)] = Meter::latency(to, from);
    if (measured.changed > row.changed.changed) {
      row.changed = measured;
      row.changed_from = from;
    }
  }
  return row;
}

// Rank 0 asks for one row at a time, so that it never holds the table.
void print_table(const World& world, const std::string& title, const std::string& word, std::vector<double> row) {
  constexpr int row_tag = 4;
  struct Sums {
    double most = 0;
    double reciprocals = 0;
  };
  Sums own;
  for (const double speed : row) own = {std::max(own.most, speed), own.reciprocals + (speed > 0 ? 1 / speed : 0)};
  Sums all;
  for (const Sums& one : of_every_rank(own)) all = {std::max(all.most, one.most), all.reciprocals + one.reciprocals};
  if (world.rank() != 0) {
    MPI_Recv(nullptr, 0, MPI_BYTE, 0, row_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(row.data(), world.size(), MPI_DOUBLE, 0, row_tag, MPI_COMM_WORLD);
    return;
  }
  const double pairs = static_cast<double>(world.size()) * (world.size() - 1);
  std::string text = "\n" + title + " max\t" + fixed(all.most, 6) + "\n" + title + " avg\t" +
                     fixed(pairs > 0 ? pairs / all.reciprocals : 0, 6) + "\n\n" + title + "\t";
  for (int rank = 0; rank < world.size(); ++rank) text += world.label(rank) + "\t";
  world.print(text + "\n");
  for (int rank = 0; rank < world.size(); ++rank) {
    if (rank > 0) {
      MPI_Sendrecv(nullptr, 0, MPI_BYTE, rank, row_tag, row.data(), world.size(), MPI_DOUBLE, rank, row_tag,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    text = world.label(rank) + " " + word + "\t";
    for (const double speed : row) text += fixed(speed) + "\t";
    world.print(text + "\n");
  }
}

int run(std::span<char*> arguments) {
  if (const std::optional<WrongLauncher> wrong = wrong_launcher()) {
    if (wrong->is_first_process) std::fprintf(stderr, "ranksight-fabric: %s\n", wrong->message.c_str());
    return wrong->is_first_process ? 2 : 0;
  }
  const World world;
  if (arguments.size() == 1 && (arguments[0] == std::string_view("--help") || arguments[0] == std::string_view("-h"))) {
    world.print(usage);
    return 0;
  }
  const std::optional<Settings> settings = parse_settings(arguments);
  if (!settings) {
    if (world.rank() == 0) std::fprintf(stderr, "ranksight-fabric: give three numbers above 0, or none.\n\n%s", usage);
    return 2;
  }
  Meter meter(
      std::max(sweep_bytes, static_cast<std::size_t>(settings->size) * static_cast<std::size_t>(settings->window)));
  world.print("START mpiGraph v1.5\nMsgSize\t" + std::to_string(settings->size) + "\nTimes\t" +
              std::to_string(settings->times) + "\nWindow\t" + std::to_string(settings->window) + "\nProcs\t" +
              std::to_string(world.size()) + "\n\n");
  const Row row = measure_all_pairs(world, *settings, meter);
  if (world.size() > 1) {
    print_latencies(world, row);
    sweep_sizes(world, *settings, meter);
    retest_suspects(world, *settings, row, meter);
  }
  const bool is_corrupt = print_corruption(world, row);
  world.print("Gathering results\n");
  print_table(world, "Send", "to", row.send);
  print_table(world, "Recv", "from", row.recv);
  world.print("END mpiGraph\n");
  if (is_corrupt && world.rank() == 0) std::fputs("ranksight-fabric: some messages arrived changed.\n", stderr);
  return is_corrupt ? 1 : 0;
}

}  // namespace
}  // namespace ranksight::fabric

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 1;
  try {
    status = ranksight::fabric::run({argv + 1, argv + argc});
  } catch (const std::exception&) {
    std::fputs("ranksight-fabric: there is no memory for two buffers of SIZE x WINDOW bytes. Lower one.\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return status;
}
