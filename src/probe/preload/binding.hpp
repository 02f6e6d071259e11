// Where a call would have gone without the wrappers.
#pragma once

#include "probe/preload/invocation.hpp"

namespace ranksight::probe {

// Holds for the callers in one module: an interpreter loads each module with libraries that it alone sees.
struct Binding {
  std::uintptr_t first_caller = 0;
  std::uintptr_t callers = 0;
  RealRoutine real = nullptr;
  Record record = nullptr;  // null if the call is only passed on
  bool is_from_mpi = false;
  const Binding* next = nullptr;

  bool serves(const void* caller) const { return reinterpret_cast<std::uintptr_t>(caller) - first_caller < callers; }
};

// If no library has the routine, this ends the process, as the loader would have.
Binding find_binding(const char* symbol, const MpiRoutine& routine, Form form, const void* caller);

}  // namespace ranksight::probe
