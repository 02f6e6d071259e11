// The timers with MPI. They call PMPI, so that a recorder does not take their messages for the program's.
#include "probe/together/mpi_team.hpp"

#include <mpi.h>

#include "probe/interface/report.hpp"

namespace ranksight::probe {
namespace {

class MpiTeam final : public Team {
 public:
  explicit MpiTeam(MPI_Comm communicator) {
    PMPI_Comm_dup(communicator, &communicator_);
    PMPI_Comm_rank(communicator_, &rank_);
    PMPI_Comm_size(communicator_, &size_);
    PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank_);
  }
  ~MpiTeam() override { PMPI_Comm_free(&communicator_); }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int world_rank() const override { return world_rank_; }

  void send(int to, const std::string& bytes) override {
    PMPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, 0, communicator_);
  }

  std::string receive(int from) override {
    MPI_Status status;
    PMPI_Probe(from, 0, communicator_, &status);
    int size = 0;
    PMPI_Get_count(&status, MPI_BYTE, &size);
    std::string bytes(static_cast<std::size_t>(size), '\0');
    PMPI_Recv(bytes.data(), size, MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE);
    return bytes;
  }

  void agree_on_run(Journal& journal) override {
    int world_size = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (size_ != world_size) return;
    std::array<char, 64> run{};
    std::string_view(journal.run()).copy(run.data(), run.size() - 1);
    PMPI_Bcast(run.data(), run.size(), MPI_CHAR, 0, communicator_);
    journal.place(run.data(), static_cast<std::uint64_t>(world_rank_), static_cast<std::uint64_t>(world_size));
  }

 private:
  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int world_rank_ = 0;
};

// Outside MPI_Init and MPI_Finalize, a rank is on its own.
std::unique_ptr<Team> team_of(std::optional<int> communicator) {
  int has_begun = 0;
  int has_ended = 0;
  PMPI_Initialized(&has_begun);
  PMPI_Finalized(&has_ended);
  if (has_begun == 0 || has_ended != 0) return std::make_unique<Team>();
  return std::make_unique<MpiTeam>(communicator ? MPI_Comm_f2c(*communicator) : MPI_COMM_WORLD);
}

void report_on(Word communicator) {
  const auto handle = from_word<MPI_Comm>(communicator);  // NOLINT(readability-qualified-auto): not always a pointer
  if (handle != MPI_COMM_NULL) write_report(MPI_Comm_c2f(handle));
}

}  // namespace

constinit const MpiTimers RANKSIGHT_TIMERS{team_of, report_on};

}  // namespace ranksight::probe
