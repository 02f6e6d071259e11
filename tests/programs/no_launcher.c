/* Hides the launcher's variables from the recorder, and from nobody else. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

char* getenv(const char* name) {
  Dl_info caller;
  const int is_recorder = dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "preload.so");
  if (is_recorder && !strncmp(name, "PMI", 3)) return NULL;
  return ((char* (*)(const char*))dlsym(RTLD_NEXT, "getenv"))(name);
}
