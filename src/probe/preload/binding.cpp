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

using Modules = std::span<const LoadedModule>;

Modules::iterator holder_of(Modules modules, const void* address) {
  return std::ranges::find_if(modules, [&](const LoadedModule& module) { return module.holds(address); });
}

// A module that was loaded later binds to what all could see by then, and else to its own libraries.
bool was_visible(const void* routine, Modules modules, Modules::iterator caller) {
  return routine != nullptr &&
         holder_of(modules, routine) <
             std::max(caller, modules.begin() + std::min(modules_at_start(), std::ssize(modules)));
}

// After a tail call, the caller is not the module that knew the routine.
void* find_anywhere(Modules modules, const char* symbol) {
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

// Whether calls that return into the module are made by MPI, one of its bindings or plug-ins, or another tool. A
// callback's tail call returns into MPI too, but MPI does not use its symbol. A binding's returns into the recorder.
bool calls_for_mpi(const LoadedModule& module, const char* symbol, const void* caller) {
  const LibraryHandle library = module.open();
  const auto defines = [&](const char* name) { return library && module.holds(::dlsym(library.get(), name)); };
  if (module.is_preload() || defines(start_symbol)) return true;
  const std::array marks = {symbol, "MPI_Init", "MPI_Finalize", "mpi_init_", "mpi_init_f08_"};
  return (std::ranges::any_of(marks, defines) || std::strstr(file_of(caller), "/mca_") != nullptr) &&
         module.uses(symbol);
}

int fail_as_unsupported(Word /*first*/) {
  constexpr int other_error_of_open_mpi = 16;
  return other_error_of_open_mpi;
}

}  // namespace

Binding find_binding(const char* symbol, const MpiRoutine& routine, Form form, const void* caller) {
  const std::vector<LoadedModule> modules = LoadedModule::all();
  const auto module = holder_of(modules, caller);
  const bool is_in_module = module != Modules(modules).end();
  Binding binding{reinterpret_cast<std::uintptr_t>(caller), 1};
  if (is_in_module) {
    binding = {module->begin(), module->size()};
    binding.is_from_mpi = calls_for_mpi(*module, symbol, caller);
  }

  void* const global = find_in(RTLD_NEXT, next_symbol(symbol).c_str());
  void* real = is_in_module && !was_visible(global, modules, module) ? find_in(module->open().get(), symbol) : nullptr;
  if (!real) real = global ? global : find_anywhere(modules, symbol);
  // The library stays open, as its routine stays known.
  void* const scope = real == global ? RTLD_NEXT : ::dlopen(file_of(real), RTLD_LAZY | RTLD_NOLOAD);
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
