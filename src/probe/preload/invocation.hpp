// Between the preloaded wrappers, which know no MPI, and the recorder that is built for the program's MPI.
#pragma once

#include "probe/journal/journal.hpp"
#include "probe/preload/routines.hpp"
#include "probe/stacks/call_cache.hpp"
#include "probe/word.hpp"

namespace ranksight::probe {

using RealRoutine = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

// The way in which a routine is called.
struct Form {
  bool is_fortran = false;
  bool has_large_counts = false;
};

struct Invocation {
  static constexpr std::size_t few_words = 9;

  const MpiRoutine* routine;
  Form form;
  bool is_from_mpi;  // or from another tool, and not from the program
  RealRoutine real;
  const void* return_address;
  Word* words;  // `few_words` of them, or 15 if those are too few

  int pass_on() const {
    const auto few = reinterpret_cast<int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word)>(
        reinterpret_cast<void (*)()>(real));
    if (routine->most_words <= few_words) [[likely]] {
      return few(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7], words[8]);
    }
    return real(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7], words[8], words[9],
                words[10], words[11], words[12], words[13], words[14]);
  }
};

using Record = int (*)(Invocation&);

// What a recorder exports. It takes a handle of the program's MPI, and gives null if that lacks something.
using StartRecorder = Record (*)(void* mpi, Journal& (*journal)(), Insight& insight);
constexpr const char* start_symbol = "ranksight_start_recorder";

}  // namespace ranksight::probe
