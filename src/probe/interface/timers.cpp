// The functions of ranksight.h and of the Fortran module.
#include <ranksight/ranksight.h>

#include "probe/interface/fortran_text.hpp"
#include "probe/interface/report.hpp"
#include "probe/timers/process_timers.hpp"

namespace probe = ranksight::probe;

[[gnu::flatten]] void ranksight_enter(const char* name) { probe::timers().enter(name ? name : ""); }
[[gnu::flatten]] void ranksight_exit(const char* name) { probe::timers().exit(name ? name : ""); }
void ranksight_note(const char* text) { probe::timers().note(text ? text : ""); }
void ranksight_report() { probe::write_report({}); }

[[gnu::flatten]] void* ranksight_scope_begin(const char* name) { return probe::timers().enter(name ? name : ""); }
[[gnu::flatten]] void* ranksight_scope_begin_literal(const char* name) { return probe::timers().enter_literal(name); }

[[gnu::flatten]] void ranksight_scope_end(void* scope) { probe::timers().exit_path(*static_cast<probe::Path*>(scope)); }

extern "C" {

[[gnu::flatten]] RANKSIGHT_API void ranksight_fortran_enter(const char* name, std::size_t size) {
  probe::timers().enter(probe::fortran_text(name, size));
}
[[gnu::flatten]] RANKSIGHT_API void ranksight_fortran_exit(const char* name, std::size_t size) {
  probe::timers().exit(probe::fortran_text(name, size));
}
RANKSIGHT_API void ranksight_fortran_note(const char* text, std::size_t size) {
  probe::timers().note(probe::fortran_text(text, size));
}
RANKSIGHT_API void ranksight_fortran_report(int communicator) { probe::write_report(communicator); }
}
