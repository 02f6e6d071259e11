#pragma once

#include <mpi.h>

#include <chrono>
#include <string>
#include <thread>

namespace ranksight {

// A host that loses its power or its network tells nobody, and MPI would wait for it for ever. So a thread of each
// process sends a beat to the next, however busy the process is, and ends the job if those of the one before stay out.
// All processes make it and destroy it together.
class Pulse {
 public:
  explicit Pulse(std::chrono::seconds patience);
  Pulse(const Pulse&) = delete;
  Pulse& operator=(const Pulse&) = delete;
  ~Pulse();

 private:
  enum Tag : std::uint8_t { beat, farewell };

  void keep_beating(const std::stop_token& stop);
  void send(Tag tag) const;
  bool hears();
  [[noreturn]] void give_up() const;

  std::chrono::seconds patience_;
  MPI_Comm ring_ = MPI_COMM_NULL;
  int next_ = 0;
  int before_ = 0;
  std::string host_before_;
  bool has_heard_farewell_ = false;
  std::jthread thread_;
};

}  // namespace ranksight
