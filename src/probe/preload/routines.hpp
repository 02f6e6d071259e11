// The one table of recorded MPI routines, from which the wrappers for C and for Fortran are made.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// ROW(name, name in Fortran, number of arguments in C, action, what each argument is). The letters:
//   n count    t datatype    p destination or target    g tag    f source    o root    c communicator    w window
//   q requests    k their number    r new request    s status    S statuses    b flag    i index    d number done
//   x indices    m message    C new communicator    W new window    l level    . anything else
#define RANKSIGHT_MPI_ROUTINES(ROW)                                                         \
  ROW(Init, init, 2, init, "..")                                                            \
  ROW(Init_thread, init_thread, 4, init, "....")                                            \
  ROW(Finalize, finalize, 0, finalize, "")                                                  \
  ROW(Abort, abort, 2, none, "..")                                                          \
  ROW(Pcontrol, pcontrol, 1, control, "l")                                                  \
  ROW(Send, send, 6, message, ".ntpgc")                                                     \
  ROW(Bsend, bsend, 6, message, ".ntpgc")                                                   \
  ROW(Ssend, ssend, 6, message, ".ntpgc")                                                   \
  ROW(Rsend, rsend, 6, message, ".ntpgc")                                                   \
  ROW(Isend, isend, 7, message, ".ntpgcr")                                                  \
  ROW(Ibsend, ibsend, 7, message, ".ntpgcr")                                                \
  ROW(Issend, issend, 7, message, ".ntpgcr")                                                \
  ROW(Irsend, irsend, 7, message, ".ntpgcr")                                                \
  ROW(Recv, recv, 7, message, "...f.cs")                                                    \
  ROW(Irecv, irecv, 7, message, "...f.cr")                                                  \
  ROW(Sendrecv, sendrecv, 12, message, ".ntpg...f.cs")                                      \
  ROW(Sendrecv_replace, sendrecv_replace, 9, message, ".ntpgf.cs")                          \
  ROW(Send_init, send_init, 7, prepare, ".ntpgcr")                                          \
  ROW(Bsend_init, bsend_init, 7, prepare, ".ntpgcr")                                        \
  ROW(Ssend_init, ssend_init, 7, prepare, ".ntpgcr")                                        \
  ROW(Rsend_init, rsend_init, 7, prepare, ".ntpgcr")                                        \
  ROW(Recv_init, recv_init, 7, prepare, "...f.cr")                                          \
  ROW(Start, start, 1, start, "q")                                                          \
  ROW(Startall, startall, 2, start, "kq")                                                   \
  ROW(Wait, wait, 2, complete, "qs")                                                        \
  ROW(Waitall, waitall, 3, complete, "kqS")                                                 \
  ROW(Waitany, waitany, 4, complete, "kqis")                                                \
  ROW(Waitsome, waitsome, 5, complete, "kqdxS")                                             \
  ROW(Test, test, 3, complete, "qbs")                                                       \
  ROW(Testall, testall, 4, complete, "kqbS")                                                \
  ROW(Testany, testany, 5, complete, "kqibs")                                               \
  ROW(Testsome, testsome, 5, complete, "kqdxS")                                             \
  ROW(Request_free, request_free, 1, free_request, "q")                                     \
  ROW(Cancel, cancel, 1, cancel, ".")                                                       \
  ROW(Probe, probe, 4, probe, "f.c.")                                                       \
  ROW(Iprobe, iprobe, 5, none, ".....")                                                     \
  ROW(Mprobe, mprobe, 5, match, "f.cms")                                                    \
  ROW(Improbe, improbe, 6, match, "f.cbms")                                                 \
  ROW(Mrecv, mrecv, 5, none, ".....")                                                       \
  ROW(Imrecv, imrecv, 5, none, ".....")                                                     \
  ROW(Barrier, barrier, 1, collective, "c")                                                 \
  ROW(Bcast, bcast, 5, collective, ".ntoc")                                                 \
  ROW(Reduce, reduce, 7, collective, "..nt.oc")                                             \
  ROW(Allreduce, allreduce, 6, collective, "..nt.c")                                        \
  ROW(Gather, gather, 8, collective, "......oc")                                            \
  ROW(Gatherv, gatherv, 9, collective, ".......oc")                                         \
  ROW(Scatter, scatter, 8, collective, "......oc")                                          \
  ROW(Scatterv, scatterv, 9, collective, ".......oc")                                       \
  ROW(Allgather, allgather, 7, collective, "....ntc")                                       \
  ROW(Allgatherv, allgatherv, 8, collective, ".......c")                                    \
  ROW(Alltoall, alltoall, 7, collective, "....ntc")                                         \
  ROW(Alltoallv, alltoallv, 9, collective, "........c")                                     \
  ROW(Alltoallw, alltoallw, 9, collective, "........c")                                     \
  ROW(Reduce_scatter, reduce_scatter, 6, collective, ".....c")                              \
  ROW(Reduce_scatter_block, reduce_scatter_block, 6, collective, "..nt.c")                  \
  ROW(Scan, scan, 6, collective, "..nt.c")                                                  \
  ROW(Exscan, exscan, 6, collective, "..nt.c")                                              \
  ROW(Ibarrier, ibarrier, 2, none, "..")                                                    \
  ROW(Ibcast, ibcast, 6, none, "......")                                                    \
  ROW(Ireduce, ireduce, 8, none, "........")                                                \
  ROW(Iallreduce, iallreduce, 7, none, ".......")                                           \
  ROW(Igather, igather, 9, none, ".........")                                               \
  ROW(Igatherv, igatherv, 10, none, "..........")                                           \
  ROW(Iscatter, iscatter, 9, none, ".........")                                             \
  ROW(Iscatterv, iscatterv, 10, none, "..........")                                         \
  ROW(Iallgather, iallgather, 8, none, "........")                                          \
  ROW(Iallgatherv, iallgatherv, 9, none, ".........")                                       \
  ROW(Ialltoall, ialltoall, 8, none, "........")                                            \
  ROW(Ialltoallv, ialltoallv, 10, none, "..........")                                       \
  ROW(Ialltoallw, ialltoallw, 10, none, "..........")                                       \
  ROW(Ireduce_scatter, ireduce_scatter, 7, none, ".......")                                 \
  ROW(Ireduce_scatter_block, ireduce_scatter_block, 7, none, ".......")                     \
  ROW(Iscan, iscan, 7, none, ".......")                                                     \
  ROW(Iexscan, iexscan, 7, none, ".......")                                                 \
  ROW(Neighbor_allgather, neighbor_allgather, 7, none, ".......")                           \
  ROW(Neighbor_allgatherv, neighbor_allgatherv, 8, none, "........")                        \
  ROW(Neighbor_alltoall, neighbor_alltoall, 7, none, ".......")                             \
  ROW(Neighbor_alltoallv, neighbor_alltoallv, 9, none, ".........")                         \
  ROW(Neighbor_alltoallw, neighbor_alltoallw, 9, none, ".........")                         \
  ROW(Comm_dup, comm_dup, 2, collective, "cC")                                              \
  ROW(Comm_dup_with_info, comm_dup_with_info, 3, collective, "c.C")                         \
  ROW(Comm_idup, comm_idup, 3, none, "...")                                                 \
  ROW(Comm_split, comm_split, 4, collective, "c..C")                                        \
  ROW(Comm_split_type, comm_split_type, 5, collective, "c...C")                             \
  ROW(Comm_create, comm_create, 3, collective, "c.C")                                       \
  ROW(Comm_create_group, comm_create_group, 4, none, "c..C")                                \
  ROW(Cart_create, cart_create, 6, collective, "c....C")                                    \
  ROW(Cart_sub, cart_sub, 3, collective, "c.C")                                             \
  ROW(Graph_create, graph_create, 6, collective, "c....C")                                  \
  ROW(Dist_graph_create, dist_graph_create, 9, collective, "c.......C")                     \
  ROW(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, collective, "c........C") \
  ROW(Intercomm_create, intercomm_create, 6, none, ".....C")                                \
  ROW(Intercomm_merge, intercomm_merge, 3, collective, "c.C")                               \
  ROW(Comm_free, comm_free, 1, none, ".")                                                   \
  ROW(Win_create, win_create, 6, collective, "....cW")                                      \
  ROW(Win_allocate, win_allocate, 6, collective, "...c.W")                                  \
  ROW(Win_allocate_shared, win_allocate_shared, 6, collective, "...c.W")                    \
  ROW(Win_create_dynamic, win_create_dynamic, 3, collective, ".cW")                         \
  ROW(Win_free, win_free, 1, none, ".")                                                     \
  ROW(Win_fence, win_fence, 2, collective, ".w")                                            \
  ROW(Win_start, win_start, 3, none, "...")                                                 \
  ROW(Win_complete, win_complete, 1, none, ".")                                             \
  ROW(Win_post, win_post, 3, none, "...")                                                   \
  ROW(Win_wait, win_wait, 1, none, ".")                                                     \
  ROW(Win_test, win_test, 2, none, "..")                                                    \
  ROW(Win_lock, win_lock, 4, none, "....")                                                  \
  ROW(Win_unlock, win_unlock, 2, none, "..")                                                \
  ROW(Win_lock_all, win_lock_all, 2, none, "..")                                            \
  ROW(Win_unlock_all, win_unlock_all, 1, none, ".")                                         \
  ROW(Win_flush, win_flush, 2, none, "..")                                                  \
  ROW(Win_flush_all, win_flush_all, 1, none, ".")                                           \
  ROW(Win_flush_local, win_flush_local, 2, none, "..")                                      \
  ROW(Win_flush_local_all, win_flush_local_all, 1, none, ".")                               \
  ROW(Win_sync, win_sync, 1, none, ".")                                                     \
  ROW(Put, put, 8, put, ".ntp...w")                                                         \
  ROW(Rput, rput, 9, put, ".ntp...w.")                                                      \
  ROW(Accumulate, accumulate, 9, put, ".ntp....w")                                          \
  ROW(Raccumulate, raccumulate, 10, put, ".ntp....w.")                                      \
  ROW(Get, get, 8, get, ".ntp...w")                                                         \
  ROW(Rget, rget, 9, get, ".ntp...w.")                                                      \
  ROW(Get_accumulate, get_accumulate, 12, get, "....ntp....w")                              \
  ROW(Rget_accumulate, rget_accumulate, 13, get, "....ntp....w.")                           \
  ROW(Fetch_and_op, fetch_and_op, 7, get, "..tp..w")                                        \
  ROW(Compare_and_swap, compare_and_swap, 7, get, "...tp.w")                                \
  ROW(File_open, file_open, 5, none, ".....")                                               \
  ROW(File_close, file_close, 1, none, ".")                                                 \
  ROW(File_sync, file_sync, 1, none, ".")                                                   \
  ROW(File_set_view, file_set_view, 6, none, "......")                                      \
  ROW(File_set_size, file_set_size, 2, none, "..")                                          \
  ROW(File_preallocate, file_preallocate, 2, none, "..")                                    \
  ROW(File_seek, file_seek, 3, none, "...")                                                 \
  ROW(File_read, file_read, 5, none, ".....")                                               \
  ROW(File_write, file_write, 5, none, ".....")                                             \
  ROW(File_read_all, file_read_all, 5, none, ".....")                                       \
  ROW(File_write_all, file_write_all, 5, none, ".....")                                     \
  ROW(File_read_at, file_read_at, 6, none, "......")                                        \
  ROW(File_write_at, file_write_at, 6, none, "......")                                      \
  ROW(File_read_at_all, file_read_at_all, 6, none, "......")                                \
  ROW(File_write_at_all, file_write_at_all, 6, none, "......")                              \
  ROW(File_read_shared, file_read_shared, 5, none, ".....")                                 \
  ROW(File_write_shared, file_write_shared, 5, none, ".....")                               \
  ROW(File_read_ordered, file_read_ordered, 5, none, ".....")                               \
  ROW(File_write_ordered, file_write_ordered, 5, none, ".....")                             \
  ROW(File_iread, file_iread, 5, none, ".....")                                             \
  ROW(File_iwrite, file_iwrite, 5, none, ".....")                                           \
  ROW(File_iread_all, file_iread_all, 5, none, ".....")                                     \
  ROW(File_iwrite_all, file_iwrite_all, 5, none, ".....")                                   \
  ROW(File_iread_at, file_iread_at, 6, none, "......")                                      \
  ROW(File_iwrite_at, file_iwrite_at, 6, none, "......")                                    \
  ROW(File_iread_at_all, file_iread_at_all, 6, none, "......")                              \
  ROW(File_iwrite_at_all, file_iwrite_at_all, 6, none, "......")

namespace ranksight::probe {

// What the recorder does beyond noting the call's times.
enum class Action : std::uint8_t {
  none,
  init,
  finalize,
  control,
  message,  // sends, receives or both, at once or by a new request
  prepare,  // a persistent request
  start,
  complete,
  free_request,
  cancel,
  probe,
  match,  // takes a message off the queue, so it counts as its receive
  collective,
  put,
  get,
};

struct MpiRoutine {
  static constexpr std::uint8_t absent = 0xFF;

  consteval MpiRoutine(const char* its_name, std::size_t its_arity, Action its_action, std::string_view letters)
      : name(its_name), arity(static_cast<std::uint8_t>(letters.size())), action(its_action) {
    if (its_arity != letters.size()) __builtin_trap();
    places.fill(absent);
    for (std::uint8_t place = 0; place < arity; ++place) {
      if (letters[place] != '.') places.at(static_cast<std::size_t>(letters[place] - 'A')) = place;
    }
  }

  bool has(char letter) const { return place_of(letter) != absent; }
  std::uint8_t place_of(char letter) const { return places[static_cast<std::size_t>(letter - 'A')]; }

  const char* name;
  std::uint8_t arity;
  Action action;
  std::array<std::uint8_t, 'z' - 'A' + 1> places{};
};

}  // namespace ranksight::probe
