// The functions of ranksight.h and of the Fortran module.
#include <ranksight/ranksight.h>

#include "probe/interface/fortran_text.hpp"
#include "probe/interface/report.hpp"
#include "probe/timers/process_timers.hpp"

namespace probe = ranksight::probe;

void ranksight_enter(const char* name) { probe::timers().enter(name ? name : ""); }
void ranksight_exit(const char* name) { probe::timers().exit(name ? name : ""); }
void ranksight_note(const char* text) { probe::timers().note(text ? text : ""); }
void ranksight_report() { probe::write_report({}); }

void* ranksight_scope_begin(const char* name, int is_literal) {
  if (is_literal != 0 && name) [[likely]] {
    return probe::timers().enter_literal(name);
  }
  return probe::timers().enter(name ? name : "");
}

void ranksight_scope_end(void* scope) { probe::timers().exit(*static_cast<probe::Path*>(scope)); }

extern "C" {

RANKSIGHT_API void ranksight_fortran_enter(const char* name, std::size_t size) {
  probe::timers().enter(probe::fortran_text(name, size));
}
RANKSIGHT_API void ranksight_fortran_exit(const char* name, std::size_t size) {
  probe::timers().exit(probe::fortran_text(name, size));
}
RANKSIGHT_API void ranksight_fortran_note(const char* text, std::size_t size) {
  probe::timers().note(probe::fortran_text(text, size));
}
RANKSIGHT_API void ranksight_fortran_report(int communicator) { probe::write_report(communicator); }
}
