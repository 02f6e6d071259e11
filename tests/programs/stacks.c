/* A program without MPI, for what the recorder sees inside a process. Usage: stacks MODE */
#define _GNU_SOURCE
#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

static volatile int sink;

NAMED static void heavy(void) { burn(9); /* heavy */ }
NAMED static void light(void) { burn(3); }

NAMED static void with_array(int size) {
  volatile char* room = alloca(size);
  room[0] = 1;
  heavy();
  sink = room[0];
}

NAMED static void realigned(int size) {
  _Alignas(128) volatile char room[128];
  volatile char more[size];
  room[0] = more[0] = 1;
  with_array(size);
  sink = room[0] + more[0];
}

NAMED static void shares(void) {
  for (int step = 0; step < 80; ++step) realigned(100 + step), light();
  sink = 0;
}

/* Here and below, each piece of work outlasts a tick of the kernel, which a short one can dodge on a shared core. */
NAMED static void naps(void) {
  for (int step = 1; step <= 60; ++step) {
    heavy();
    if (step % 10 == 0) usleep(200000);
  }
  sink = 0;
}

NAMED static void relax(int row) { burn(row == 0 ? 60 : 12); }

NAMED static void threads(void) {
  for (int step = 0; step < 10; ++step) {
#pragma omp parallel for num_threads(2)
    for (int row = 0; row < 2; ++row) relax(row);
  }
}

NAMED static void crowded(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
#pragma omp parallel num_threads(3)
  for (int step = 0; step < 30; ++step) heavy();
}

/* The two have frames of one size. */
NAMED static void save(int file) { sink = (int)write(file, "0123456789", 10); /* save */ }
NAMED static void save_mesh(int file) { save(file), sink = 1; }
NAMED static void save_fields(int file) { save(file), sink = 2; }

NAMED static void files(void) {
  burn(100);
  const int file = open("posix.dat", O_WRONLY | O_CREAT, 0666);
  for (int step = 0; step < 30; ++step) step % 3 == 0 ? save_mesh(file) : save_fields(file);
  fsync(file);
  close(file);
  FILE* stream = fopen("stdio.dat", "w");
  for (int line = 0; line < 5000; ++line) fprintf(stream, "%09d\n", line);
  fclose(stream);
  stream = fopen("stdio.dat", "r");
  for (char line[80]; fgets(line, sizeof line, stream);) {
  }
  fclose(stream);
  int ends[2];
  if (pipe(ends) == 0) save(ends[1]);
}

NAMED static void dump(void) {
  char line[80];
  for (int atom = 0; atom < 500000; ++atom) sink = snprintf(line, sizeof line, "%.15g %.15g", atom / 7.0, atom / 3.0);
}

NAMED static void plugins(void) {
  for (int turn = 0; turn < 4; ++turn) {
    void* library = dlopen(turn % 2 ? "./second.so" : "./first.so", RTLD_NOW);
    ((void (*)(void))dlsym(library, turn % 2 ? "second" : "first"))();
    dlclose(library);
  }
}

#ifdef PLUGIN
NAMED static void hidden(void) { burn(60); }
void PLUGIN(void) { hidden(), burn(60); }
#endif

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } modes[] = {{"shares", shares}, {"naps", naps},       {"threads", threads}, {"crowded", crowded},
               {"files", files},   {"plugins", plugins}, {"dump", dump}};
  for (size_t at = 0; argc > 1 && at < sizeof modes / sizeof *modes; ++at) {
    if (strcmp(modes[at].name, argv[1]) == 0) modes[at].run();
  }
  return 0;
}
