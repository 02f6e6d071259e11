// The program and the libraries that the loader has put into this process.
#pragma once

#include <link.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace ranksight::probe {

// For dlsym, which then searches a library and those that it needs. Null for the program itself.
using LibraryHandle = std::unique_ptr<void, int (*)(void*)>;

// A symbol that a module takes from another, and where it keeps the address.
struct Import {
  const char* name;
  bool is_weak;
  void** slot;
};

class LoadedModule {
 public:
  // In the order of their loading.
  static std::vector<LoadedModule> all();

  explicit LoadedModule(const dl_phdr_info& info);

  const std::string& path() const { return path_; }  // empty for the program
  std::uintptr_t begin() const { return begin_; }
  std::uintptr_t size() const { return end_ - begin_; }
  bool holds(const void* address) const { return reinterpret_cast<std::uintptr_t>(address) - begin_ < size(); }
  bool is_preload() const;

  LibraryHandle open() const;
  std::vector<Import> imports() const;

  // Whether the loader binds the symbol for it, be it one of its own.
  bool uses(std::string_view symbol) const;

  // These write to memory that the loader has protected. If the system forbids that, nothing changes.
  void rebind(const Import& import, void* address) const;
  void stop_exporting(bool (*is_unwanted)(const char* name)) const;

 private:
  // `visit` takes an Import, and whether the module defines the symbol itself.
  template <class Visit>
  void for_each_use(Visit visit) const;

  template <class Value>
  Value* table(ElfW(Sxword) tag) const;
  ElfW(Xword) entry(ElfW(Sxword) tag) const;
  void overwrite(void* place, std::uintptr_t word) const;

  std::string path_;
  std::uintptr_t base_;
  std::span<const ElfW(Phdr)> segments_;
  std::uintptr_t begin_ = ~std::uintptr_t{0};
  std::uintptr_t end_ = 0;
};

// How many modules the process started with. The first call must come before `main`.
std::ptrdiff_t modules_at_start();

// Of the module that holds the address; empty if none does.
const char* file_of(const void* address);

bool lies_in_preload(const void* address);

}  // namespace ranksight::probe
