// The arguments of a call from C or from Fortran, by the letters of preload/routines.hpp.
#pragma once

#include "probe/preload/invocation.hpp"
#include "probe/recorder/library.hpp"

namespace ranksight::probe {

// Fortran passes all by address, and has integers for handles.
template <bool IsFortran>
class Arguments {
 public:
  explicit Arguments(Invocation& invocation) : invocation_(invocation) {}

  Action action() const { return invocation_.routine->action; }
  Reach reach() const { return invocation_.routine->reach; }
  std::string_view name() const { return invocation_.routine->name; }
  bool has(char letter) const { return invocation_.routine->has(letter); }
  bool is_null(char letter) const { return word(letter) == 0; }

  int number(char letter) const { return IsFortran ? output(letter) : from_word<int>(word(letter)); }
  int output(char letter, int at = 0) const { return from_word<const int*>(word(letter))[at]; }

  MPI_Count count(char letter = 'n') const {
    if (!invocation_.form.has_large_counts && !has('P')) return number(letter);
    return IsFortran ? *from_word<const MPI_Count*>(word(letter)) : from_word<MPI_Count>(word(letter));
  }

  MPI_Count count_for(int member) const {
    return invocation_.form.has_large_counts ? from_word<const MPI_Count*>(word('V'))[member] : output('V', member);
  }

  MPI_Datatype type(char letter = 't') const { return passed(letter, mpi.type_of); }
  MPI_Datatype type_for(int member) const { return pointed_to('Y', mpi.type_of, member); }
  MPI_Group group() const { return passed('G', mpi.group_of); }
  MPI_File file() const { return has('F') ? passed('F', mpi.file_of) : pointed_to('H', mpi.file_of); }
  std::string_view file_name() const {
    const auto* const text = from_word<const char*>(word('u'));
    if constexpr (!IsFortran) return text;
    const std::string_view padded(text, static_cast<std::uint32_t>(invocation_.words[invocation_.routine->arity + 1U]));
    return padded.substr(0, padded.find_last_not_of(' ') + 1);
  }

  MPI_Comm communicator() const { return passed('c', mpi.communicator_of); }
  MPI_Request request() const { return passed('Q', mpi.request_of); }
  MPI_Win window() const { return passed('w', mpi.window_of); }

  // The handles that C too passes by address.
  MPI_Comm communicator_at(char letter) const { return pointed_to(letter, mpi.communicator_of); }
  MPI_Win window_at(char letter) const { return pointed_to(letter, mpi.window_of); }
  Session session() const { return pointed_to('e', mpi.session_of); }
  MPI_Request request(char letter, int at = 0) const { return pointed_to(letter, mpi.request_of, at); }

  bool ignores_statuses(char letter) const {
    const auto* const statuses = from_word<const void*>(word(letter));
    if constexpr (!IsFortran) return statuses == MPI_STATUS_IGNORE;
    return std::ranges::any_of(mpi.ignored_statuses,
                               [&](const void* const* ignored) { return ignored && *ignored == statuses; });
  }

  void put_statuses_in(MPI_Status* room, char letter) {
    invocation_.words[invocation_.routine->place_of(letter)] = reinterpret_cast<Word>(room);
  }

  // Fortran's have the same bytes, less strictly aligned.
  MPI_Status status(char letter, int at = 0) const {
    MPI_Status copy;
    std::memcpy(&copy, from_word<const char*>(word(letter)) + static_cast<std::size_t>(at) * sizeof copy, sizeof copy);
    return copy;
  }

  // The error code of the real routine, which `call` runs.
  template <class Call>
  int error_of(Call call) {
    if (!IsFortran) return call(invocation_);
    // Fortran's MPI_Init has no argc and argv, and with mpi_f08 the error code is optional.
    Word& error = invocation_.words[invocation_.routine->arity - (action() == Action::init ? 2U : 0U)];
    if (error == 0) error = reinterpret_cast<Word>(&error_);
    call(invocation_);
    return *from_word<const MPI_Fint*>(error);
  }

 private:
  Word word(char letter) const { return invocation_.words[invocation_.routine->place_of(letter)]; }

  template <class Handle>
  Handle passed(char letter, Handle (*convert)(MPI_Fint)) const {
    return IsFortran ? convert(output(letter)) : from_word<Handle>(word(letter));
  }

  template <class Handle>
  Handle pointed_to(char letter, Handle (*convert)(MPI_Fint), int at = 0) const {
    return IsFortran ? convert(output(letter, at)) : from_word<const Handle*>(word(letter))[at];
  }

  Invocation& invocation_;
  MPI_Fint error_ = MPI_SUCCESS;
};

}  // namespace ranksight::probe
