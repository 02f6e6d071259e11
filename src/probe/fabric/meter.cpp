#include "probe/fabric/meter.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace ranksight::fabric {
namespace {

constexpr int data_tag = 1;
constexpr int ping_tag = 2;
constexpr int pong_tag = 3;

// Differs with the sender and the place, so that a message from the wrong rank, or shifted, shows too.
unsigned char pattern(int sender, std::size_t place) {
  constexpr std::uint32_t golden = 0x9E3779B1U;
  return static_cast<unsigned char>(
      (static_cast<std::uint32_t>(place) * golden + static_cast<std::uint32_t>(sender) * 0x85EBCA6BU) >> 24U);
}

std::size_t bytes_of(const Settings& load) {
  return static_cast<std::size_t>(load.size) * static_cast<std::size_t>(load.window);
}

}  // namespace

Meter::Meter(std::size_t bytes) : outgoing_(bytes), incoming_(bytes) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  for (std::size_t place = 0; place < bytes; ++place) outgoing_[place] = pattern(rank_, place);
}

// As mpiGraph does it, so that the figures can be compared: sends and receives are timed from one start.
Meter::Seconds Meter::round(const Settings& load, int to, int from) {
  sends_.resize(static_cast<std::size_t>(load.window));
  receives_.resize(sends_.size());
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (std::size_t at = 0; at < sends_.size(); ++at) {
    const std::size_t offset = at * static_cast<std::size_t>(load.size);
    MPI_Irecv(&incoming_[offset], load.size, MPI_BYTE, from, data_tag, MPI_COMM_WORLD, &receives_[at]);
  }
  for (std::size_t at = 0; at < sends_.size(); ++at) {
    const std::size_t offset = at * static_cast<std::size_t>(load.size);
    MPI_Isend(&outgoing_[offset], load.size, MPI_BYTE, to, data_tag, MPI_COMM_WORLD, &sends_[at]);
  }
  // Testing only the oldest open request of each side keeps a poll as cheap with a large window as with a small one.
  Seconds seconds;
  std::size_t sent = 0;
  std::size_t received = 0;
  const auto advance = [&](std::vector<MPI_Request>& requests, std::size_t& done, double& elapsed) {
    for (int is_done = 1; done < requests.size() && is_done != 0;) {
      MPI_Test(&requests[done], &is_done, MPI_STATUS_IGNORE);
      if (is_done != 0 && ++done == requests.size()) elapsed = MPI_Wtime() - start;
    }
  };
  while (sent < sends_.size() || received < receives_.size()) {
    advance(sends_, sent, seconds.send);
    advance(receives_, received, seconds.recv);
  }
  return seconds;
}

// Spoils what it has checked, so that stale data cannot pass the next time.
void Meter::check(const Settings& load, int from, Measured& measured) {
  if (from == MPI_PROC_NULL) return;
  for (std::size_t place = 0; place < bytes_of(load);) {
    unsigned difference = 0;
    for (const std::size_t end = place + static_cast<std::size_t>(load.size); place < end; ++place) {
      const unsigned char right = pattern(from, place);
      difference |= static_cast<unsigned>(incoming_[place] ^ right);
      incoming_[place] = static_cast<unsigned char>(~right);
    }
    measured.changed += difference == 0 ? 0 : 1;
    ++measured.checked;
  }
}

Measured Meter::exchange(const Settings& load, int to, int from) {
  Measured measured;
  round(load, to, from);
  check(load, from, measured);
  Seconds total;
  for (int done = 0; done < load.times; ++done) {
    const Seconds seconds = round(load, to, from);
    total.send += seconds.send;
    total.recv += seconds.recv;
  }
  check(load, from, measured);
  const double mebibytes = static_cast<double>(bytes_of(load)) * load.times / (1U << 20U);
  measured.send = mebibytes / std::max(total.send, MPI_Wtick());
  measured.recv = mebibytes / std::max(total.recv, MPI_Wtick());
  return measured;
}

double Meter::latency(int to, int from) {
  std::array<double, 15> trips{};
  MPI_Barrier(MPI_COMM_WORLD);
  for (double& trip : trips) {
    const double start = MPI_Wtime();
    double echo = 0;
    MPI_Sendrecv(&start, 1, MPI_DOUBLE, to, ping_tag, &echo, 1, MPI_DOUBLE, from, ping_tag, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(&echo, 1, MPI_DOUBLE, from, pong_tag, to, pong_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    trip = MPI_Wtime() - start;
  }
  std::ranges::sort(trips);
  constexpr double microseconds_one_way = 1e6 / 2;
  return trips[trips.size() / 2] * microseconds_one_way;
}

}  // namespace ranksight::fabric
