// Between the preloaded wrappers, which know no MPI, and the recorder that is built for the program's MPI.
#pragma once

#include "probe/journal/journal.hpp"
#include "probe/preload/routines.hpp"

namespace ranksight::probe {

// Every argument of an MPI routine is a pointer or an integer, which Linux's calling conventions pass alike, each in a
// register or stack slot of its own. So arguments are handed on as words, and words to spare do no harm.
using Word = std::uintptr_t;
using RealRoutine = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Invocation {
  const MpiRoutine& routine;
  bool is_fortran;
  RealRoutine real;
  const void* return_address;
  std::array<Word, 15> words;

  int pass_on() const {
    return real(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7], words[8], words[9],
                words[10], words[11], words[12], words[13], words[14]);
  }
};

// What a recorder exports.
using Record = int (*)(Invocation&, Journal&);
constexpr const char* record_symbol = "ranksight_record";

}  // namespace ranksight::probe
