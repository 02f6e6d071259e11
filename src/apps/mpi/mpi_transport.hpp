// The only door to MPI outside the probes.
#pragma once

#include <mpi.h>

#include <list>
#include <optional>

#include "apps/cli/program.hpp"
#include "team/team.hpp"

namespace ranksight {

// Uses no blocking call and no collective, so that a process hears of another's failure wherever it waits.
class MpiTransport final : public Transport {
 public:
  MpiTransport(int& argc, char**& argv);
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override { MPI_Finalize(); }

  std::size_t size() const { return static_cast<std::size_t>(size_); }
  std::size_t index() const { return static_cast<std::size_t>(index_); }
  std::uint64_t bytes_sent() const { return bytes_sent_; }
  std::uint64_t messages_sent() const { return messages_sent_; }

  // These throw Dismissed once the job is to end.
  void send(std::size_t to, std::string bytes) override;
  std::string receive(std::size_t from) override;
  void finish_sends() override;

  // Waits until all have ended. The leader gets its own ending, or else the failure of the lowest follower. If others
  // are too busy to hear of a failure, it is printed and the job is aborted.
  Ending end(Ending own);

 private:
  enum Tag : std::uint8_t { more_to_come, last_part, stop };

  struct Outgoing {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  struct Incoming {
    int from;
    int tag;
    std::string bytes;
  };

  void post(int to, Tag tag, std::string bytes);
  static std::optional<Incoming> take(int from, int tag, MPI_Comm communicator);
  bool has_sent_all();
  void heed_stop();
  void note_stop(const Incoming& message);

  // Stops travel apart from data, so that they overtake it.
  MPI_Comm data_ = MPI_COMM_WORLD;
  MPI_Comm stops_ = MPI_COMM_NULL;
  int size_ = 1;
  int index_ = 0;
  std::list<Outgoing> outgoing_;
  std::optional<std::pair<int, Ending>> failed_follower_;
  std::uint64_t bytes_sent_ = 0;
  std::uint64_t messages_sent_ = 0;
};

}  // namespace ranksight
