// What LD_PRELOAD puts in front of the MPI library.
#include <cerrno>

#include "probe/preload/binding.hpp"

namespace ranksight::probe {
namespace {

struct Wrapped {
  const char* symbol;
  const MpiRoutine& routine;
  Form form;
  std::atomic<const Binding*> bindings{};  // a list that only grows
};

[[gnu::noinline]] const Binding* bind(Wrapped& wrapped, const void* caller) {
  for (const Binding* known = wrapped.bindings; known; known = known->next) {
    if (known->serves(caller)) return known;
  }
  const int users_errno = errno;
  auto* const binding = new Binding(find_binding(wrapped.symbol, wrapped.routine, wrapped.form, caller));
  while (!wrapped.bindings.compare_exchange_weak(binding->next, binding)) {
  }
  errno = users_errno;
  return binding;
}

[[gnu::noinline]] int pass_unrecorded(const Invocation& invocation) { return invocation.pass_on(); }

template <class... Words>
[[gnu::always_inline]] inline int intercept(Wrapped& wrapped, const void* caller, Words... words) {
  std::array<Word, sizeof...(words) <= Invocation::few_words ? Invocation::few_words : 15> all{words...};
  const Binding* binding = wrapped.bindings.load(std::memory_order_acquire);
  if (!binding || !binding->serves(caller)) [[unlikely]] {
    binding = bind(wrapped, caller);
  }
  Invocation invocation{&wrapped.routine, wrapped.form, binding->is_from_mpi, binding->real, caller, all.data()};
  return binding->record ? binding->record(invocation) : pass_unrecorded(invocation);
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
#define WRAPPER(symbol, name, count, is_fortran, is_large)                                            \
  extern "C" [[gnu::visibility("default")]] int symbol(WORDS_##count(Word) Word error, Word length) { \
    static constinit Wrapped wrapped{#symbol, routine_##name, {is_fortran, is_large}};                \
    return intercept(wrapped, __builtin_return_address(0), WORDS_##count() error, length);            \
  }

// Fortran's names are those of mpif.h and `use mpi`, of mpi_f08, and of MPICH's mpi_f08 where there is a buffer.
#define WRAPPERS(name, lower, count, action, letters)                                \
  constexpr MpiRoutine routine_##name("MPI_" #name, count, Action::action, letters); \
  WRAPPER(MPI_##name, name, count, false, false)                                     \
  WRAPPER(mpi_##lower##_, name, count, true, false)                                  \
  WRAPPER(mpi_##lower##_f08_, name, count, true, false)                              \
  WRAPPER(mpi_##lower##_f08ts_, name, count, true, false)

#define LARGE_WRAPPERS(name, lower, count, action, letters) \
  WRAPPERS(name, lower, count, action, letters)             \
  WRAPPER(MPI_##name##_c, name, count, false, true)         \
  WRAPPER(mpi_##lower##_f08ts_large_, name, count, true, true)

#define EARLY_WRAPPERS(name, lower, count, action, letters) \
  LARGE_WRAPPERS(name, lower, count, action, letters)       \
  WRAPPER(MPIX_##name, name, count, false, false)           \
  WRAPPER(mpix_##lower##_, name, count, true, false)        \
  WRAPPER(mpix_##lower##_f08_, name, count, true, false)

RANKSIGHT_MPI_ROUTINES(WRAPPERS, LARGE_WRAPPERS, EARLY_WRAPPERS)
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace ranksight::probe
