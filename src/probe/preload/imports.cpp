#include "probe/preload/imports.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <string_view>

#include "probe/preload/loaded.hpp"

namespace ranksight::probe {
namespace {

// Filled before the program starts, and never destroyed.
constinit std::vector<std::string>* behind_tools = nullptr;

constinit void* programs_mpi = nullptr;

bool is_of_mpi(std::string_view name) { return name.starts_with("MPI") || name.starts_with("mpi"); }

bool has_other_definition(const char* name, const LoadedModule& user) {
  const LibraryHandle library = user.open();
  return ::dlsym(RTLD_NEXT, name) != nullptr || (library && ::dlsym(library.get(), name) != nullptr) ||
         (programs_mpi != nullptr && ::dlsym(programs_mpi, name) != nullptr);
}

}  // namespace

void follow_linked_tools() {
  behind_tools = new std::vector<std::string>;
  const std::vector<LoadedModule> modules = LoadedModule::all();
  const auto preload = std::ranges::find_if(modules, &LoadedModule::is_preload);
  for (const LoadedModule& module : std::span(modules.begin(), preload)) {
    for (const Import& import : module.imports()) {
      const char* const routine = import.name + 1;
      if ((*import.name != 'P' && *import.name != 'p') || !is_of_mpi(routine)) continue;
      void* const wrapper = ::dlsym(preload->open().get(), routine);
      if (!wrapper || !module.holds(::dlsym(RTLD_DEFAULT, routine)) || !::dlsym(RTLD_NEXT, import.name)) continue;
      behind_tools->emplace_back(routine);
      module.rebind(import, wrapper);
    }
  }
}

std::string next_symbol(const char* wrapper) {
  const bool is_behind_tool = behind_tools != nullptr && std::ranges::count(*behind_tools, wrapper) > 0;
  return is_behind_tool ? (*wrapper == 'M' ? "P" : "p") + std::string(wrapper) : wrapper;
}

void withdraw_empty_wrappers() {
  for (const LoadedModule& module : LoadedModule::all()) {
    const LibraryHandle kept_loaded = module.open();
    for (const Import& import : module.imports()) {
      if (import.is_weak && is_of_mpi(import.name) && lies_in_preload(*import.slot) &&
          !has_other_definition(import.name, module))
        module.rebind(import, nullptr);
    }
  }
}

// Fortran's wrappers stay, since its library may be loaded later.
void withdraw_wrappers_missing_from(void* mpi) {
  programs_mpi = mpi;
  const std::vector<LoadedModule> modules = LoadedModule::all();
  std::ranges::find_if(modules, &LoadedModule::is_preload)->stop_exporting([](const char* name) {
    return std::string_view(name).starts_with("MPI") && !::dlsym(programs_mpi, name) && !::dlsym(RTLD_NEXT, name);
  });
  withdraw_empty_wrappers();
}

bool is_optional(const char* symbol) {
  return std::ranges::any_of(LoadedModule::all(), [&](const LoadedModule& module) {
    return std::ranges::any_of(module.imports(), [&](const Import& import) {
      return import.is_weak && std::string_view(import.name) == symbol;
    });
  });
}

}  // namespace ranksight::probe
