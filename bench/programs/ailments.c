/* An MPI program with one known ailment, or none. With `cured` it does the same job after the cure that a finding
   prices. Each rank prints the seconds of its loop. bench/ailing.py draws the arguments. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "patterns.h"

static const char usage[] = "usage: ailments AILMENT PATTERN STEPS MILLISECONDS CULPRIT SEVERITY SEED [cured]\n";

enum { mebibyte = 1 << 20, bulk = 4 * mebibyte };

static const Pattern* pattern;
static int steps, culprit, seed, is_cured;
static double usual;    /* milliseconds of work in a step */
static double severity; /* around 1 */
static char outgoing[bulk], incoming[bulk];

static int after(int one) { return (one + 1) % ranks; }
static int before(int one) { return (one + ranks - 1) % ranks; }
static void pass_to(int peer) { MPI_Send(outgoing, 512, MPI_BYTE, peer, 9, MPI_COMM_WORLD); }
static void take_from(int peer) { MPI_Recv(incoming, 512, MPI_BYTE, peer, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }

static void healthy(int step) { pattern->step(usual); }

/* Delays. The cure takes them away. */

static void slow_rank(int step) { pattern->step(usual * (rank == culprit && !is_cured ? 1 + 0.7 * severity : 1)); }

static void wandering(int step) {
  static unsigned short state[3]; /* the same on every rank */
  if (step == 0) state[0] = 0x330E, state[1] = (unsigned short)seed, state[2] = (unsigned short)(seed >> 16);
  const int is_due = erand48(state) < 0.6, victim = (int)(erand48(state) * ranks);
  pattern->step(usual * (is_due && victim == rank && !is_cured ? 1 + 1.5 * severity : 1));
}

/* Imbalance. A load is a multiple of the usual work, and the cure gives each rank the step's mean. */

typedef double Load(int one, int step);

static int place_of(int one) { return (one + ranks - culprit) % ranks; }
static double most_are_heavy(int one, int step) { return place_of(one) < (ranks + 1) / 3 ? 0.3 : 1 + 0.5 * severity; }
static double rising(int one, int step) { return 0.5 + 1.2 * severity * one / (ranks - 1); }
static double some_have_none(int one, int step) { return place_of(one) < (ranks + 3) / 4 ? 0 : 1 + 0.3 * severity; }
static double by_half(int one, int step) { return one < ranks / 2 ? 0.6 : 0.6 + severity; }

static double travelling_hump(int one, int step) {
  const double distance = (one - (ranks - 1.0) * step / (steps - 1)) / (0.25 * ranks);
  return 0.6 + 1.2 * severity * exp(-distance * distance);
}

static double share_of(Load* load, int step) {
  double sum = 0;
  for (int one = 0; one < ranks; ++one) sum += load(one, step);
  return usual * (is_cured ? sum / ranks : load(rank, step));
}

static void most_slow(int step) { pattern->step(share_of(most_are_heavy, step)); }
static void ramp(int step) { pattern->step(share_of(rising, step)); }
static void idle_ranks(int step) { pattern->step(share_of(some_have_none, step)); }
static void moving_load(int step) { pattern->step(share_of(travelling_hump, step)); }

/* Two codes, each with collectives of its own, that meet once in a step. */
static void coupled(int step) {
  static MPI_Comm code;
  const int is_lower = rank < ranks / 2, rounds = is_lower ? 1 : 3;
  if (step == 0) MPI_Comm_split(MPI_COMM_WORLD, is_lower, rank, &code);
  for (int round = 0; round < rounds; ++round) {
    work(share_of(by_half, step) / rounds);
    if (is_lower) MPI_Allgather(outgoing, 64, MPI_BYTE, incoming, 64, MPI_BYTE, code);
    if (!is_lower) MPI_Allreduce(edge, ghost, 2, MPI_DOUBLE, MPI_SUM, code);
  }
  pattern->step(0);
}

/* Serialisation. The cure does the same work before the ranks wait for each other. */

static double turn_length(void) { return 1.5 * severity * usual / ranks; }
static void work_ahead(void) { work(is_cured ? turn_length() : 0); }
static void work_in_turn(void) { work(is_cured ? 0 : turn_length()); }

static void chain(int step) {
  work_ahead();
  if (rank < ranks - 1) take_from(rank + 1);
  work_in_turn();
  if (rank > 0) pass_to(rank - 1);
  pattern->step(0.4 * usual);
}

static void token_ring(int step) {
  work_ahead();
  if (rank != culprit) take_from(before(rank));
  work_in_turn();
  pass_to(after(rank));
  if (rank == culprit) take_from(before(rank));
  pattern->step(0.4 * usual);
}

static void turns(int step) {
  work_ahead();
  for (int turn = 0; turn < ranks; ++turn) {
    if (turn == rank) work_in_turn();
    MPI_Bcast(outgoing, 512, MPI_BYTE, turn, MPI_COMM_WORLD);
  }
  pattern->step(0.4 * usual);
}

/* From one corner of a grid that is two ranks wide. */
static void wavefront(int step) {
  work_ahead();
  if (rank % 2 == 1) take_from(rank - 1);
  if (rank >= 2) take_from(rank - 2);
  work_in_turn();
  if (rank % 2 == 0 && rank + 1 < ranks) pass_to(rank + 1);
  if (rank + 2 < ranks) pass_to(rank + 2);
  pattern->step(0.3 * usual);
}

/* A serial phase. The cure shares its work among all. */

static void work_alone(void) { work(is_cured ? severity * usual / ranks : rank == 0 ? severity * usual : 0); }

static void root_solves(int step) {
  pattern->step(0.7 * usual);
  MPI_Gather(outgoing, 1024, MPI_BYTE, incoming, 1024, MPI_BYTE, 0, MPI_COMM_WORLD);
  work_alone();
  MPI_Bcast(outgoing, 1024, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void master(int step) {
  work_alone();
  if (rank == 0) {
    for (int worker = 1; worker < ranks; ++worker) pass_to(worker);
    for (int worker = 1; worker < ranks; ++worker) take_from(MPI_ANY_SOURCE);
  } else {
    take_from(0);
    work(0.7 * usual);
    pass_to(0);
  }
}

/* Tiny messages. The cure moves the same values in one batch. */

static void in_pieces(double values, void (*move)(int first, int count)) {
  const int all = (int)(values * severity), piece = is_cured ? all : 1;
  pattern->step(0.3 * usual);
  for (int first = 0; first < all; first += piece) move(first, piece);
}

static void shift_values(int first, int count) {
  MPI_Sendrecv(outgoing + 8 * first, count, MPI_DOUBLE, after(rank), 9, incoming + 8 * first, count, MPI_DOUBLE,
               before(rank), 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void sum_values(int first, int count) {
  MPI_Allreduce(outgoing + 8 * first, incoming + 8 * first, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static MPI_Win table;

static void put_values(int first, int count) {
  MPI_Put(outgoing + 8 * first, count, MPI_DOUBLE, after(rank), first, count, MPI_DOUBLE, table);
  MPI_Win_flush(after(rank), table);
}

/* Ranks that share a core take far longer over each message. */
static double values_per_step(void) { return ranks > 2 ? 2500 : 6000; }

static void tiny_sends(int step) { in_pieces(values_per_step(), shift_values); }
static void tiny_allreduces(int step) { in_pieces(values_per_step(), sum_values); }

static void tiny_puts(int step) {
  void* base;
  if (step == 0) MPI_Win_allocate(bulk, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &table);
  MPI_Win_lock_all(0, table);
  in_pieces(40000, put_values);
  MPI_Win_unlock_all(table);
  if (step == steps - 1) MPI_Win_free(&table);
}

/* Bandwidth and I/O. What is hidden takes no time, so the cure makes the same calls without their data. */

static int fields(void) { return (int)ceil(24 * severity / ranks); }
static int unless_hidden(int bytes) { return is_cured ? 0 : bytes; }

static void wide_halo(int step) {
  const int bytes = unless_hidden(bulk);
  pattern->step(0.5 * usual);
  for (int field = 0; field < fields(); ++field) {
    MPI_Sendrecv(outgoing, bytes, MPI_BYTE, after(rank), 9, incoming, bytes, MPI_BYTE, before(rank), 9, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
}

static void transposes(int step) {
  const int bytes = unless_hidden(bulk / ranks);
  pattern->step(0.5 * usual);
  for (int field = 0; field < fields(); ++field)
    MPI_Alltoall(outgoing, bytes, MPI_BYTE, incoming, bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void write_fields(int step, int is_collective) {
  static MPI_File file;
  const int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, bytes = unless_hidden(bulk / 2);
  if (step == 0 && MPI_File_open(MPI_COMM_WORLD, "checkpoint", mode, MPI_INFO_NULL, &file) != MPI_SUCCESS)
    MPI_Abort(MPI_COMM_WORLD, 1);
  pattern->step(0.5 * usual);
  for (int field = 0; field < fields(); ++field) {
    const MPI_Offset at = (MPI_Offset)(field * ranks + rank) * bytes;
    if (is_collective) MPI_File_write_at_all(file, at, outgoing, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    if (!is_collective) MPI_File_write_at(file, at, outgoing, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
  }
  if (step == steps - 1) MPI_File_close(&file);
}

static void own_writes(int step) { write_fields(step, 0); }
static void joint_writes(int step) { write_fields(step, 1); }

typedef struct {
  const char* name;
  void (*step)(int step);
} Ailment;

#define NAMED(step) {#step, step}
static const Ailment ailments[] = {
    NAMED(healthy),      NAMED(slow_rank),   NAMED(wandering),       NAMED(most_slow),  NAMED(ramp),
    NAMED(idle_ranks),   NAMED(moving_load), NAMED(coupled),         NAMED(chain),      NAMED(token_ring),
    NAMED(turns),        NAMED(wavefront),   NAMED(root_solves),     NAMED(master),     NAMED(tiny_sends),
    NAMED(tiny_puts),    NAMED(wide_halo),   NAMED(tiny_allreduces), NAMED(transposes), NAMED(own_writes),
    NAMED(joint_writes),
};

int main(int argc, char** argv) {
  const Ailment* ailment = NULL;
  for (size_t at = 0; argc >= 8 && at < sizeof ailments / sizeof *ailments; ++at)
    if (strcmp(ailments[at].name, argv[1]) == 0) ailment = &ailments[at];
  for (size_t at = 0; argc >= 8 && at < sizeof patterns / sizeof *patterns; ++at)
    if (strcmp(patterns[at].name, argv[2]) == 0) pattern = &patterns[at];
  if (!ailment || !pattern) return fputs(usage, stderr), 2;
  steps = atoi(argv[3]);
  usual = atof(argv[4]);
  culprit = atoi(argv[5]);
  severity = atof(argv[6]);
  seed = atoi(argv[7]);
  is_cured = argc > 8;
  memset(outgoing, 0, bulk); /* so that no step pays for their pages */
  memset(incoming, 0, bulk);

  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  srand48(8L * seed + rank);
  pattern->prepare();
  MPI_Barrier(MPI_COMM_WORLD);
  const double begin = MPI_Wtime();
  for (int step = 0; step < steps; ++step) ailment->step(step);
  printf("%f\n", MPI_Wtime() - begin);
  if (pattern->prepare == make_window) MPI_Win_free(&window);
  return MPI_Finalize();
}
