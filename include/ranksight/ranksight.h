/* Timers for C and C++. Any thread may call them. docs/measuring.md tells more. */
#ifndef RANKSIGHT_RANKSIGHT_H
#define RANKSIGHT_RANKSIGHT_H

#if defined(__GNUC__) && !defined(__clang__) && !defined(__INTEL_COMPILER) && !defined(__NVCOMPILER) && __GNUC__ >= 6
#define RANKSIGHT_API __attribute__((visibility("default"), noplt))
#else
#define RANKSIGHT_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Around a routine. The name is copied, so it may be made at run time. */
RANKSIGHT_API void ranksight_enter(const char* name);
RANKSIGHT_API void ranksight_exit(const char* name);

/* A point inside one: it samples the heap, and shows on the timeline. */
RANKSIGHT_API void ranksight_note(const char* text);

/* Writes the tables. With the MPI library every rank must call it, before MPI_Finalize. */
RANKSIGHT_API void ranksight_report(void);

/* For RANKSIGHT_SCOPE alone. */
RANKSIGHT_API void* ranksight_scope_begin(const char* name);
RANKSIGHT_API void* ranksight_scope_begin_literal(const char* name);
RANKSIGHT_API void ranksight_scope_end(void* scope);

#ifdef __cplusplus
}

namespace ranksight {

class TimedScope {
 public:
  TimedScope(const char* name, bool is_literal)
      : scope_(is_literal && name ? ranksight_scope_begin_literal(name) : ranksight_scope_begin(name)) {}
  TimedScope(const TimedScope&) = delete;
  TimedScope& operator=(const TimedScope&) = delete;
  ~TimedScope() { ranksight_scope_end(scope_); }

 private:
  void* scope_;
};

}  // namespace ranksight

#define RANKSIGHT_JOINED(first, second) first##second
#define RANKSIGHT_NUMBERED(name, number) RANKSIGHT_JOINED(name, number)

/* Times the rest of the block. It is fastest with a string literal. */
#define RANKSIGHT_SCOPE(name) \
  const ::ranksight::TimedScope RANKSIGHT_NUMBERED(ranksight_scope_, __COUNTER__)(name, __builtin_constant_p(name))
#endif

#endif
