#include "probe/preload/binding.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include "probe/journal/launch.hpp"
#include "probe/preload/choice.hpp"
#include "probe/preload/imports.hpp"
#include "probe/preload/loaded.hpp"

namespace ranksight::probe {
namespace {

void* find_in(void* scope, const char* symbol) {
  void* const found = scope ? ::dlsym(scope, symbol) : nullptr;
  return lies_in_preload(found) ? nullptr : found;
}

// Among the libraries of the caller. After a tail call the caller is not the one that knew the routine, so failing
// that, among those of any module.
void* find_near(const void* caller, const char* symbol, Binding& binding) {
  const std::vector<LoadedModule> modules = LoadedModule::all();
  binding.first_caller = reinterpret_cast<std::uintptr_t>(caller);
  binding.callers = 1;
  for (const LoadedModule& module : modules) {
    if (!module.holds(caller)) continue;
    binding.first_caller = module.begin();
    binding.callers = module.size();
    if (void* const found = find_in(module.open().get(), symbol)) return found;
  }
  void* any = nullptr;
  for (const LoadedModule& module : modules) {
    const LibraryHandle library = module.open();
    void* const found = find_in(library.get(), symbol);
    if (found && find_in(library.get(), "PMPI_Init")) return found;
    any = any ? any : found;
  }
  return any;
}

// MPICH learns where Fortran's MPI_STATUS_IGNORE lies at its first call from Fortran, and the recorder must know
// before.
void prepare_fortran(void* scope) {
  const auto* const is_due = static_cast<const int*>(::dlsym(scope, "MPIR_F_NeedInit"));
  if (void* const prepare = ::dlsym(scope, "mpirinitf_"); prepare && is_due && *is_due != 0)
    reinterpret_cast<void (*)()>(prepare)();
}

// Serial libraries bring stand-ins for MPI's routines, which have no profiling interface and arguments of their own.
// Intel's layer for 64-bit Fortran integers has other arguments too.
Record recorder_of(void* scope, const void* real, Form form) {
  if (form.is_fortran && (!find_in(scope, "pmpi_init_") || std::strstr(file_of(real), "ilp64"))) return nullptr;
  const Record record = recorder_for(find_in(scope, "PMPI_Init"));
  if (record && form.is_fortran) prepare_fortran(scope);
  return record;
}

int fail_as_unsupported(Word /*first*/) {
  constexpr int other_error_of_open_mpi = 16;
  return other_error_of_open_mpi;
}

}  // namespace

Binding find_binding(const char* symbol, const MpiRoutine& routine, Form form, const void* caller) {
  Binding binding{.callers = ~std::uintptr_t{0}};
  void* scope = RTLD_NEXT;
  void* real = find_in(scope, next_symbol(symbol).c_str());
  if (!real) {
    real = find_near(caller, symbol, binding);
    scope = real ? ::dlopen(file_of(real), RTLD_LAZY | RTLD_NOLOAD) : nullptr;  // stays open, as `real` stays known
  }
  binding.real = reinterpret_cast<RealRoutine>(real);
  if (real) {
    binding.record = recorder_of(scope, real, form);
    if (routine.action == Action::init && !find_in(scope, "PMPI_Init")) tell_of_no_recorder("which has no PMPI_Init");
  } else if (is_optional(symbol)) {
    // The program took the wrapper for the routine, before the first call showed which MPI it has.
    binding.real = reinterpret_cast<RealRoutine>(reinterpret_cast<void (*)()>(fail_as_unsupported));
  } else {
    tell_user(std::string("the program calls ") + symbol + ", which none of its libraries has.");
    ::_exit(127);
  }
  ::dlerror();
  return binding;
}

}  // namespace ranksight::probe
