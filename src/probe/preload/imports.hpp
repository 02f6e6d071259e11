// Changes to what other modules have bound to, where the mere presence of the wrappers is not enough or too much.
#pragma once

#include <string>

namespace ranksight::probe {

// A PMPI tool that is linked into the program gets the calls first. This makes it pass them on to the wrappers.
void follow_linked_tools();

// The symbol that a wrapper passes its calls on to: its own, or behind such a tool the one that the tool called.
std::string next_symbol(const char* wrapper);

// Programs ask by a weak symbol whether their MPI has a routine, as mpi4py does of those of MPI 4, and must not find a
// wrapper with nothing behind it. This takes such wrappers from the modules that are loaded.
void withdraw_empty_wrappers();

// The same, and from the modules that are yet to be loaded. `mpi` is a handle of the program's MPI.
void withdraw_wrappers_missing_from(void* mpi);

// Whether some module's use of the symbol is weak.
bool is_optional(const char* symbol);

}  // namespace ranksight::probe
