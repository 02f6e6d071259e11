// The arguments of a call from C or from Fortran, by the letters of preload/routines.hpp.
#pragma once

#include <mpi.h>

#include <vector>

#include "probe/preload/invocation.hpp"

namespace ranksight::probe {

// NOLINTBEGIN(performance-no-int-to-ptr): arguments come as words
template <class Value>
Value from_word(Word word) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Value>(word);
  } else {
    return static_cast<Value>(word);
  }
}
// NOLINTEND(performance-no-int-to-ptr)

// Fortran passes all by address, and has integers for handles.
template <bool IsFortran>
class Arguments {
 public:
  explicit Arguments(Invocation& invocation) : invocation_(invocation) {}

  Action action() const { return invocation_.routine->action; }
  bool has(char letter) const { return invocation_.routine->has(letter); }

  int number(char letter) const { return IsFortran ? output(letter) : from_word<int>(word(letter)); }
  int output(char letter, int at = 0) const { return from_word<const int*>(word(letter))[at]; }

  MPI_Datatype type() const { return IsFortran ? PMPI_Type_f2c(output('t')) : from_word<MPI_Datatype>(word('t')); }
  MPI_Comm communicator() const { return IsFortran ? PMPI_Comm_f2c(output('c')) : from_word<MPI_Comm>(word('c')); }
  MPI_Win window() const { return IsFortran ? PMPI_Win_f2c(output('w')) : from_word<MPI_Win>(word('w')); }
  MPI_Comm new_communicator() const {
    return IsFortran ? PMPI_Comm_f2c(output('C')) : *from_word<MPI_Comm*>(word('C'));
  }
  MPI_Win new_window() const { return IsFortran ? PMPI_Win_f2c(output('W')) : *from_word<MPI_Win*>(word('W')); }

  MPI_Request request(char letter, int at = 0) const {
    return IsFortran ? PMPI_Request_f2c(output(letter, at)) : from_word<MPI_Request*>(word(letter))[at];
  }

  // If the program ignores the statuses, they go to `room` instead.
  void keep_statuses(char letter, std::size_t count, std::vector<MPI_Status>& room) {
    if (!is_ignored(from_word<const void*>(word(letter)))) return;
    if (room.size() <= count) room.resize(count + 1);
    invocation_.words[invocation_.routine->place_of(letter)] = reinterpret_cast<Word>(room.data());
  }

  MPI_Status status(char letter, int at = 0) const {
    if constexpr (!IsFortran) return from_word<const MPI_Status*>(word(letter))[at];
    constexpr std::ptrdiff_t integers = sizeof(MPI_Status) / sizeof(MPI_Fint);
    MPI_Status converted;
    PMPI_Status_f2c(from_word<const MPI_Fint*>(word(letter)) + at * integers, &converted);
    return converted;
  }

  // The error code of the real routine.
  int pass_on() {
    if (!IsFortran || action() == Action::control) return invocation_.pass_on();
    // Fortran's MPI_Init has no argc and argv, and with mpi_f08 the error code is optional.
    Word& error = invocation_.words[invocation_.routine->arity - (action() == Action::init ? 2U : 0U)];
    if (error == 0) error = reinterpret_cast<Word>(&error_);
    invocation_.pass_on();
    return *from_word<const MPI_Fint*>(error);
  }

 private:
  Word word(char letter) const { return invocation_.words[invocation_.routine->place_of(letter)]; }

  static bool is_ignored(const void* status) {
    if constexpr (!IsFortran) return status == MPI_STATUS_IGNORE;
#if defined(MPICH_VERSION) && MPI_VERSION >= 3
    if (status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE) return true;
#endif
    return status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE;
  }

  Invocation& invocation_;
  MPI_Fint error_ = MPI_SUCCESS;
};

}  // namespace ranksight::probe
