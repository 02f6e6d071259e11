#pragma once

#include <mpi.h>

#include <list>
#include <memory>
#include <optional>

#include "apps/cli/program.hpp"
#include "apps/mpi/pulse.hpp"
#include "team/team.hpp"

namespace ranksight {

// Uses no blocking call and no collective, so that a process hears of another's failure wherever it waits.
class MpiTransport final : public Transport {
 public:
  // A process that gives no sign of life for `patience` is taken as lost.
  MpiTransport(int& argc, char**& argv, std::chrono::seconds patience);
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override;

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

  // Never in the cache folder, whose pages a network card cannot be given.
  using Buffer = std::unique_ptr<char, void (*)(void*)>;

  // A message leaves part by part.
  struct Outgoing {
    int to;
    Tag last_tag;
    std::string bytes;
    std::size_t posted = 0;
    Buffer staged{nullptr, nullptr};
    MPI_Request request = MPI_REQUEST_NULL;
  };

  struct Incoming {
    int from;
    int tag;
    std::string_view bytes;  // until the next one is taken
  };

  Buffer new_buffer() const;
  void post(int to, Tag tag, std::string bytes);
  void post_part(Outgoing& message);
  std::optional<Incoming> take(int from, int tag, MPI_Comm communicator);
  template <class IsOver>
  void wait_until(IsOver is_over);
  bool has_sent_all();
  void heed_stop();
  void note_stop(const Incoming& message);

  // Stops travel apart from data, so that they overtake it.
  MPI_Comm data_ = MPI_COMM_WORLD;
  MPI_Comm stops_ = MPI_COMM_NULL;
  int size_ = 1;
  int index_ = 0;
  std::size_t part_size_ = 0;
  Buffer landing_{nullptr, nullptr};
  std::optional<Pulse> pulse_;
  std::list<Outgoing> outgoing_;
  std::uint64_t parts_moved_ = 0;
  std::optional<std::pair<int, Ending>> failed_follower_;
  std::uint64_t bytes_sent_ = 0;
  std::uint64_t messages_sent_ = 0;
};

}  // namespace ranksight
