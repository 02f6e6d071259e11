/* The ways in which the ranks of ailments.c meet. A pattern's `step` works for some milliseconds and then exchanges a
   little data. Work is sleep, so that eight ranks keep their timing on two cores. */
#pragma once

#include <errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum { halo = 256, most_sides = 4 };

static int rank, ranks;
static MPI_Comm grid;
static int sides, neighbours[most_sides]; /* sides 2d and 2d + 1 face each other */
static double edge[most_sides][halo], ghost[most_sides][halo];
static MPI_Request requests[2 * most_sides];
static MPI_Win window;
static MPI_Group near;

static void sleep_for(double ms) {
  const long ns = (long)(ms * 1e6);
  struct timespec rest = {ns / 1000000000, ns % 1000000000};
  while (ns > 0 && nanosleep(&rest, &rest) != 0 && errno == EINTR) {
  }
}

static void work(double ms) { sleep_for(ms * (0.98 + 0.04 * drand48())); }

static void make_grid(int dimensions, int is_periodic) {
  int sizes[2] = {0, 0};
  MPI_Dims_create(ranks, dimensions, sizes);
  MPI_Cart_create(MPI_COMM_WORLD, dimensions, sizes, (int[]){is_periodic, is_periodic}, 0, &grid);
  sides = 2 * dimensions;
  for (int side = 0; side < sides; side += 2)
    MPI_Cart_shift(grid, side / 2, 1, &neighbours[side], &neighbours[side + 1]);
}

static void make_ring(void) { make_grid(1, 1); }
static void make_torus(void) { make_grid(2, 1); }

static void make_persistent(void) {
  make_ring();
  for (int side = 0; side < sides; ++side) {
    MPI_Recv_init(ghost[side], halo, MPI_DOUBLE, neighbours[side], side ^ 1, grid, &requests[side]);
    MPI_Send_init(edge[side], halo, MPI_DOUBLE, neighbours[side], side, grid, &requests[sides + side]);
  }
}

static void make_window(void) {
  void* base;
  MPI_Group all;
  make_ring();
  MPI_Win_allocate(sizeof ghost, sizeof(double), MPI_INFO_NULL, grid, &base, &window);
  MPI_Comm_group(grid, &all);
  MPI_Group_incl(all, neighbours[0] == neighbours[1] ? 1 : 2, neighbours, &near);
}

static void post_receives(void) {
  for (int side = 0; side < sides; ++side)
    MPI_Irecv(ghost[side], halo, MPI_DOUBLE, neighbours[side], side ^ 1, grid, &requests[side]);
}

static void post_sends(void) {
  for (int side = 0; side < sides; ++side)
    MPI_Isend(edge[side], halo, MPI_DOUBLE, neighbours[side], side, grid, &requests[sides + side]);
}

static void put_edges(void) {
  for (int side = 0; side < sides; ++side)
    MPI_Put(edge[side], halo, MPI_DOUBLE, neighbours[side], side * halo, halo, MPI_DOUBLE, window);
}

static void blocking_halo(double ms) {
  work(ms);
  for (int side = 0; side < sides; ++side) {
    MPI_Sendrecv(edge[side], halo, MPI_DOUBLE, neighbours[side], side, ghost[side ^ 1], halo, MPI_DOUBLE,
                 neighbours[side ^ 1], side, grid, MPI_STATUS_IGNORE);
  }
}

static void waited_halo(double ms) {
  post_receives();
  work(ms);
  post_sends();
  MPI_Waitall(2 * sides, requests, MPI_STATUSES_IGNORE);
}

static void testany_halo(double ms) {
  post_receives();
  work(ms);
  post_sends();
  for (int left = 2 * sides, which, is_done; left > 0; left -= is_done) {
    MPI_Testany(2 * sides, requests, &which, &is_done, MPI_STATUS_IGNORE);
    if (!is_done) sleep_for(0.03);
  }
}

static void testsome_halo(double ms) {
  int which[2 * most_sides];
  post_receives();
  work(ms);
  post_sends();
  for (int left = 2 * sides, done; left > 0; left -= done)
    MPI_Testsome(2 * sides, requests, &done, which, MPI_STATUSES_IGNORE);
}

static void halo_by_probes(double ms, int polls) {
  work(ms);
  post_sends();
  for (int side = 0; side < sides; ++side) {
    if (!polls) MPI_Probe(neighbours[side], side ^ 1, grid, MPI_STATUS_IGNORE);
    for (int is_there = !polls; !is_there;) {
      MPI_Iprobe(neighbours[side], side ^ 1, grid, &is_there, MPI_STATUS_IGNORE);
      if (!is_there) sleep_for(0.01);
    }
    MPI_Recv(ghost[side], halo, MPI_DOUBLE, neighbours[side], side ^ 1, grid, MPI_STATUS_IGNORE);
  }
  MPI_Waitall(sides, requests + sides, MPI_STATUSES_IGNORE);
}

static void probed_halo(double ms) { halo_by_probes(ms, 0); }
static void iprobed_halo(double ms) { halo_by_probes(ms, 1); }

static void persistent_halo(double ms) {
  work(ms);
  MPI_Startall(2 * sides, requests);
  MPI_Waitall(2 * sides, requests, MPI_STATUSES_IGNORE);
}

/* The tests only drive the exchange on: the time between them is work, and no wait. */
static void overlapped_halo(double ms) {
  enum { pieces = 5 };
  post_receives();
  post_sends();
  for (int piece = 0, is_done; piece < pieces; ++piece) {
    work(ms / pieces);
    MPI_Test(&requests[piece % sides], &is_done, MPI_STATUS_IGNORE);
  }
  MPI_Waitall(2 * sides, requests, MPI_STATUSES_IGNORE);
}

static void neighbour_collective(double ms) {
  work(ms);
  MPI_Neighbor_allgather(edge, halo, MPI_DOUBLE, ghost, halo, MPI_DOUBLE, grid);
}

static void fenced_puts(double ms) {
  work(ms);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  put_edges();
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

static void exposed_puts(double ms) {
  MPI_Win_post(near, 0, window);
  work(ms);
  MPI_Win_start(near, 0, window);
  put_edges();
  MPI_Win_complete(window);
  MPI_Win_wait(window);
}

static void rotating_ibcast(double ms) {
  static int root;
  work(0.9 * ms);
  MPI_Ibcast(edge, halo, MPI_DOUBLE, root++ % ranks, grid, requests);
  work(0.1 * ms);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void ibarrier(double ms) {
  work(0.9 * ms);
  MPI_Ibarrier(grid, requests);
  work(0.1 * ms);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void reduce_and_bcast(double ms) {
  work(ms);
  MPI_Reduce(edge, ghost, 4, MPI_DOUBLE, MPI_MAX, 0, grid);
  MPI_Bcast(ghost, 4, MPI_DOUBLE, 0, grid);
}

static void allreduce(double ms) {
  work(ms);
  MPI_Allreduce(edge, ghost, 4, MPI_DOUBLE, MPI_SUM, grid);
}

typedef struct {
  const char* name;
  void (*prepare)(void);
  void (*step)(double ms);
} Pattern;

static const Pattern patterns[] = {
    {"halo_1d", make_ring, blocking_halo},
    {"halo_2d", make_torus, blocking_halo},
    {"waitall_1d", make_ring, waited_halo},
    {"waitall_2d", make_torus, waited_halo},
    {"testany", make_ring, testany_halo},
    {"testsome", make_torus, testsome_halo},
    {"iprobe", make_ring, iprobed_halo},
    {"probe", make_ring, probed_halo},
    {"persistent", make_persistent, persistent_halo},
    {"overlap", make_ring, overlapped_halo},
    {"neighbours", make_torus, neighbour_collective},
    {"fence", make_window, fenced_puts},
    {"pscw", make_window, exposed_puts},
    {"ibcast", make_ring, rotating_ibcast},
    {"ibarrier", make_ring, ibarrier},
    {"reduce_bcast", make_ring, reduce_and_bcast},
    {"allreduce", make_ring, allreduce},
    {"silent", make_ring, work},
};
