#include "probe/recorder/alignment.hpp"

#include <mpi.h>

#include <limits>

namespace ranksight::probe {
namespace {

constexpr int clock_exchanges = 10;

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  PMPI_Comm_rank(communicator, &rank);
  return rank;
}

int size_of(MPI_Comm communicator) {
  int size = 0;
  PMPI_Comm_size(communicator, &size);
  return size;
}

void tell_time(int asker, Nanoseconds offset, MPI_Comm hosts) {
  for (int exchange = 0; exchange < clock_exchanges; ++exchange) {
    PMPI_Recv(nullptr, 0, MPI_BYTE, asker, 0, hosts, MPI_STATUS_IGNORE);
    const Nanoseconds time = gauges.monotonic() + offset;
    PMPI_Send(&time, 1, MPI_INT64_T, asker, 0, hosts);
  }
}

// From the quickest exchange, which leaves the least doubt.
Nanoseconds ask_offset(int teller, MPI_Comm hosts) {
  Nanoseconds offset = 0;
  Nanoseconds quickest = std::numeric_limits<Nanoseconds>::max();
  for (int exchange = 0; exchange < clock_exchanges; ++exchange) {
    Nanoseconds theirs = 0;
    const Nanoseconds asked = gauges.monotonic();
    PMPI_Sendrecv(nullptr, 0, MPI_BYTE, teller, 0, &theirs, 1, MPI_INT64_T, teller, 0, hosts, MPI_STATUS_IGNORE);
    const Nanoseconds took = gauges.monotonic() - asked;
    if (took >= quickest) continue;
    quickest = took;
    offset = theirs - (asked + took / 2);
  }
  return offset;
}

}  // namespace

void agree_on_run(Journal& journal) {
  std::array<char, 64> run{};
  std::string_view(journal.run()).copy(run.data(), run.size() - 1);
  PMPI_Bcast(run.data(), run.size(), MPI_CHAR, 0, MPI_COMM_WORLD);
  journal.place(run.data(), static_cast<std::uint64_t>(rank_in(MPI_COMM_WORLD)),
                static_cast<std::uint64_t>(size_of(MPI_COMM_WORLD)));
}

void align_clocks(Journal& journal) {
  static MPI_Comm neighbours = MPI_COMM_NULL;
  static MPI_Comm hosts = MPI_COMM_NULL;  // the first rank of each
  if (neighbours == MPI_COMM_NULL) {
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
    PMPI_Comm_split(MPI_COMM_WORLD, rank_in(neighbours) == 0 ? 0 : MPI_UNDEFINED, 0, &hosts);
  }
  Nanoseconds offset = journal.clock_base();
  for (int aligned = 1; hosts != MPI_COMM_NULL && aligned < size_of(hosts); aligned *= 2) {
    const int host = rank_in(hosts);
    if (host < aligned && host + aligned < size_of(hosts)) tell_time(host + aligned, offset, hosts);
    if (host >= aligned && host < 2 * aligned) offset = ask_offset(host - aligned, hosts);
  }
  PMPI_Bcast(&offset, 1, MPI_INT64_T, 0, neighbours);
  journal.define(layout::Definition::offset, Payload(gauges.monotonic(), offset));
}

}  // namespace ranksight::probe
