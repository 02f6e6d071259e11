// Timed transfers between ranks of MPI_COMM_WORLD.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

#include "probe/fabric/settings.hpp"

namespace ranksight::fabric {

struct Measured {
  double send = 0;  // MiB/s
  double recv = 0;
  int changed = 0;  // messages that did not arrive as they were sent
  int checked = 0;
};

class Meter {
 public:
  // With room for any load whose window holds no more than `bytes`.
  explicit Meter(std::size_t bytes);

  // All ranks call this together. Each sends to `to` while it receives from `from`; either may be MPI_PROC_NULL.
  // One round warms the path up and is not timed. Its data, and the last round's, are checked.
  Measured exchange(const Settings& load, int to, int from);

  // The same for one-way latency to `to`, in microseconds: half of the median round trip.
  static double latency(int to, int from);

 private:
  struct Seconds {
    double send = 0;
    double recv = 0;
  };

  Seconds round(const Settings& load, int to, int from);
  void check(const Settings& load, int from, Measured& measured);

  int rank_ = 0;
  std::vector<unsigned char> outgoing_;
  std::vector<unsigned char> incoming_;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
};

}  // namespace ranksight::fabric
