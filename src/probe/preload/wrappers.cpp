// What LD_PRELOAD puts in front of the MPI library. It does nothing in a process that calls no MPI, such as a launcher.
#include "probe/preload/choice.hpp"

namespace ranksight::probe {
namespace {

struct Wrapped {
  const char* symbol;
  const MpiRoutine& routine;
  bool is_fortran;
  std::atomic<RealRoutine> real{};
};

Record recorder = nullptr;
Journal* recorders_own = nullptr;

[[gnu::noinline]] RealRoutine prepare(Wrapped& wrapped, const void* caller) {
  [[maybe_unused]] static const bool is_chosen = [&] {
    recorder = chosen_recorder(caller);
    if (recorder) recorders_own = &own_journal();
    return true;
  }();
  return wrapped.real = real_routine(wrapped.symbol, caller);
}

[[gnu::noinline]] int pass_unrecorded(const Invocation& invocation) { return invocation.pass_on(); }

template <class... Words>
[[gnu::always_inline]] inline int intercept(Wrapped& wrapped, const void* caller, Words... words) {
  const RealRoutine real = wrapped.real.load(std::memory_order_acquire);
  std::array<Word, sizeof...(words) <= Invocation::few_words ? Invocation::few_words : 15> all{words...};
  Invocation invocation{&wrapped.routine, wrapped.is_fortran, real ? real : prepare(wrapped, caller), caller,
                        all.data()};
  return recorder ? recorder(invocation, *recorders_own) : pass_unrecorded(invocation);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): MPI's names, and lists of parameters
#define WORDS_0(type)
#define WORDS_1(type) type a,
#define WORDS_2(type) WORDS_1(type) type b,
#define WORDS_3(type) WORDS_2(type) type c,
#define WORDS_4(type) WORDS_3(type) type d,
#define WORDS_5(type) WORDS_4(type) type e,
#define WORDS_6(type) WORDS_5(type) type f,
#define WORDS_7(type) WORDS_6(type) type g,
#define WORDS_8(type) WORDS_7(type) type h,
#define WORDS_9(type) WORDS_8(type) type i,
#define WORDS_10(type) WORDS_9(type) type j,
#define WORDS_11(type) WORDS_10(type) type k,
#define WORDS_12(type) WORDS_11(type) type l,
#define WORDS_13(type) WORDS_12(type) type m,

// Fortran adds two words: the error code, and the length of a string.
#define WRAPPER(symbol, name, arity, is_fortran)                                                      \
  extern "C" [[gnu::visibility("default")]] int symbol(WORDS_##arity(Word) Word error, Word length) { \
    static constinit Wrapped wrapped{#symbol, routine_##name, is_fortran};                            \
    return intercept(wrapped, __builtin_return_address(0), WORDS_##arity() error, length);            \
  }

// Fortran's names are those of mpif.h and `use mpi`, of mpi_f08, and of MPICH's mpi_f08 where there is a buffer.
#define WRAPPERS(name, lower, arity, action, letters)                                \
  constexpr MpiRoutine routine_##name("MPI_" #name, arity, Action::action, letters); \
  WRAPPER(MPI_##name, name, arity, false)                                            \
  WRAPPER(mpi_##lower##_, name, arity, true)                                         \
  WRAPPER(mpi_##lower##_f08_, name, arity, true)                                     \
  WRAPPER(mpi_##lower##_f08ts_, name, arity, true)

RANKSIGHT_MPI_ROUTINES(WRAPPERS)
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

extern "C" [[gnu::visibility("default")]] Journal* ranksight_journal_1() { return &own_journal(); }

}  // namespace ranksight::probe
