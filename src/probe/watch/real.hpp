#pragma once

#include <dlfcn.h>

#include <atomic>

namespace ranksight::probe {

// The function that a wrapper stands before. A signal handler may call a wrapper and must not call the loader, so all
// are looked up at the start; only other libraries' constructors can come sooner.
template <class Function>
class Real {
 public:
  explicit constexpr Real(const char* name) : name_(name) {}

  Function* operator*() {
    void* found = found_.load(std::memory_order_relaxed);
    if (!found) [[unlikely]] {
      found_ = found = ::dlsym(RTLD_NEXT, name_);
    }
    return reinterpret_cast<Function*>(found);
  }

 private:
  const char* name_;
  std::atomic<void*> found_ = nullptr;
};

}  // namespace ranksight::probe

// Defines `real_NAME`, and begins the wrapper. Its own name differs from its symbol, which the C library's headers may
// have turned into another.
// NOLINTBEGIN(bugprone-macro-parentheses): types and lists of parameters
#define RANKSIGHT_WRAPPER(result, name, parameters)                        \
  namespace {                                                              \
  constinit Real<result parameters> real_##name(#name);                    \
  [[gnu::constructor]] void find_##name() { *real_##name; }                \
  }                                                                        \
  [[gnu::visibility("default")]] result wrap_##name parameters asm(#name); \
  result wrap_##name parameters
// NOLINTEND(bugprone-macro-parentheses)
