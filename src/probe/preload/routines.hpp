// The one table of recorded MPI routines, from which the wrappers for C and for Fortran are made.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// ROW(name, name in Fortran, number of letters, action, what each argument in C is). LARGE is the same for a routine
// that also has a form with large counts, and EARLY for one of those that Open MPI 4 has as MPIX_name. The letters:
//   n count    t datatype    p destination or target    g its tag    f source    h its tag, where no status tells
//   P partitions    o root    c communicator    w window    e session    l level    . anything else
//   q requests    k their number    r new request    s status    S statuses    b flag    i index    d number done
//   x indices    m message    C new communicator    D new communicator of the same members    W new window
//   a the tag that a receive asks for    Q one request, by value    G group    F file    H file, by address    u its
//   name N count for each member    V counts by member    T their datatype    Y datatypes by member
//   + no argument, but Fortran passes the lengths of two strings
#define RANKSIGHT_MPI_ROUTINES(ROW, LARGE, EARLY)                                                 \
  ROW(Init, init, 2, init, "..")                                                                  \
  ROW(Init_thread, init_thread, 4, init, "....")                                                  \
  ROW(Finalize, finalize, 0, finalize, "")                                                        \
  ROW(Session_init, session_init, 3, open_session, "..e")                                         \
  ROW(Session_finalize, session_finalize, 1, close_session, "e")                                  \
  ROW(Abort, abort, 2, none, "..")                                                                \
  ROW(Pcontrol, pcontrol, 1, control, "l")                                                        \
  LARGE(Send, send, 6, message, ".ntpgc")                                                         \
  LARGE(Bsend, bsend, 6, message, ".ntpgc")                                                       \
  LARGE(Ssend, ssend, 6, message, ".ntpgc")                                                       \
  LARGE(Rsend, rsend, 6, message, ".ntpgc")                                                       \
  LARGE(Isend, isend, 7, message, ".ntpgcr")                                                      \
  LARGE(Ibsend, ibsend, 7, message, ".ntpgcr")                                                    \
  LARGE(Issend, issend, 7, message, ".ntpgcr")                                                    \
  LARGE(Irsend, irsend, 7, message, ".ntpgcr")                                                    \
  LARGE(Recv, recv, 7, message, "...facs")                                                        \
  LARGE(Irecv, irecv, 7, message, "...facr")                                                      \
  LARGE(Sendrecv, sendrecv, 12, message, ".ntpg...facs")                                          \
  LARGE(Sendrecv_replace, sendrecv_replace, 9, message, ".ntpgfacs")                              \
  LARGE(Isendrecv, isendrecv, 12, message, ".ntpg...fhcr")                                        \
  LARGE(Isendrecv_replace, isendrecv_replace, 9, message, ".ntpgfhcr")                            \
  LARGE(Send_init, send_init, 7, prepare, ".ntpgcr")                                              \
  LARGE(Bsend_init, bsend_init, 7, prepare, ".ntpgcr")                                            \
  LARGE(Ssend_init, ssend_init, 7, prepare, ".ntpgcr")                                            \
  LARGE(Rsend_init, rsend_init, 7, prepare, ".ntpgcr")                                            \
  LARGE(Recv_init, recv_init, 7, prepare, "...facr")                                              \
  ROW(Psend_init, psend_init, 9, prepare, ".Pntpgc.r")                                            \
  ROW(Precv_init, precv_init, 9, prepare, ".Pntfhc.r")                                            \
  ROW(Pready, pready, 2, none, "..")                                                              \
  ROW(Pready_range, pready_range, 3, none, "...")                                                 \
  ROW(Pready_list, pready_list, 3, none, "...")                                                   \
  ROW(Parrived, parrived, 3, peek, "..b")                                                         \
  ROW(Start, start, 1, start, "q")                                                                \
  ROW(Startall, startall, 2, start, "kq")                                                         \
  ROW(Wait, wait, 2, complete, "qs")                                                              \
  ROW(Waitall, waitall, 3, complete, "kqS")                                                       \
  ROW(Waitany, waitany, 4, complete, "kqis")                                                      \
  ROW(Waitsome, waitsome, 5, complete, "kqdxS")                                                   \
  ROW(Test, test, 3, test, "qbs")                                                                 \
  ROW(Testall, testall, 4, test, "kqbS")                                                          \
  ROW(Testany, testany, 5, test, "kqibs")                                                         \
  ROW(Testsome, testsome, 5, test, "kqdxS")                                                       \
  ROW(Request_free, request_free, 1, free_request, "q")                                           \
  ROW(Request_get_status, request_get_status, 3, inspect, "Qbs")                                  \
  ROW(Request_get_status_any, request_get_status_any, 5, inspect, "kqibs")                        \
  ROW(Request_get_status_all, request_get_status_all, 4, inspect, "kqbS")                         \
  ROW(Request_get_status_some, request_get_status_some, 5, inspect, "kqdxS")                      \
  ROW(Grequest_start, grequest_start, 5, none, "....r")                                           \
  ROW(Cancel, cancel, 1, cancel, "q")                                                             \
  ROW(Probe, probe, 4, probe, "fac.")                                                             \
  ROW(Iprobe, iprobe, 5, peek, "facb.")                                                           \
  ROW(Mprobe, mprobe, 5, message, "facms")                                                        \
  ROW(Improbe, improbe, 6, match, "facbms")                                                       \
  LARGE(Mrecv, mrecv, 5, none, ".....")                                                           \
  LARGE(Imrecv, imrecv, 5, none, "....r")                                                         \
  LARGE(Buffer_detach, buffer_detach, 2, none, "..")                                              \
  ROW(Buffer_flush, buffer_flush, 0, none, "")                                                    \
  LARGE(Comm_detach_buffer, comm_detach_buffer, 3, none, "...")                                   \
  ROW(Comm_flush_buffer, comm_flush_buffer, 1, none, ".")                                         \
  LARGE(Session_detach_buffer, session_detach_buffer, 3, none, "...")                             \
  ROW(Session_flush_buffer, session_flush_buffer, 1, none, ".")                                   \
  ROW(Barrier, barrier, 1, collective, "c")                                                       \
  LARGE(Bcast, bcast, 5, collective, ".ntoc")                                                     \
  LARGE(Reduce, reduce, 7, collective, "..nt.oc")                                                 \
  LARGE(Allreduce, allreduce, 6, collective, "..nt.c")                                            \
  LARGE(Gather, gather, 8, collective, ".nt.NToc")                                                \
  LARGE(Gatherv, gatherv, 9, collective, ".nt.V.Toc")                                             \
  LARGE(Scatter, scatter, 8, collective, ".NT.ntoc")                                              \
  LARGE(Scatterv, scatterv, 9, collective, ".V.T.ntoc")                                           \
  LARGE(Allgather, allgather, 7, collective, "....NTc")                                           \
  LARGE(Allgatherv, allgatherv, 8, collective, "....V.Tc")                                        \
  LARGE(Alltoall, alltoall, 7, collective, "....NTc")                                             \
  LARGE(Alltoallv, alltoallv, 9, collective, ".....V.Tc")                                         \
  LARGE(Alltoallw, alltoallw, 9, collective, ".....V.Yc")                                         \
  LARGE(Reduce_scatter, reduce_scatter, 6, collective, "..VT.c")                                  \
  LARGE(Reduce_scatter_block, reduce_scatter_block, 6, collective, "..NT.c")                      \
  LARGE(Scan, scan, 6, collective, "..nt.c")                                                      \
  LARGE(Exscan, exscan, 6, collective, "..nt.c")                                                  \
  ROW(Ibarrier, ibarrier, 2, start_collective, "cr")                                              \
  LARGE(Ibcast, ibcast, 6, start_collective, ".ntocr")                                            \
  LARGE(Ireduce, ireduce, 8, start_collective, "..nt.ocr")                                        \
  LARGE(Iallreduce, iallreduce, 7, start_collective, "..nt.cr")                                   \
  LARGE(Igather, igather, 9, start_collective, ".nt.NTocr")                                       \
  LARGE(Igatherv, igatherv, 10, start_collective, ".nt.V.Tocr")                                   \
  LARGE(Iscatter, iscatter, 9, start_collective, ".NT.ntocr")                                     \
  LARGE(Iscatterv, iscatterv, 10, start_collective, ".V.T.ntocr")                                 \
  LARGE(Iallgather, iallgather, 8, start_collective, "....NTcr")                                  \
  LARGE(Iallgatherv, iallgatherv, 9, start_collective, "....V.Tcr")                               \
  LARGE(Ialltoall, ialltoall, 8, start_collective, "....NTcr")                                    \
  LARGE(Ialltoallv, ialltoallv, 10, start_collective, ".....V.Tcr")                               \
  LARGE(Ialltoallw, ialltoallw, 10, start_collective, ".....V.Ycr")                               \
  LARGE(Ireduce_scatter, ireduce_scatter, 7, start_collective, "..VT.cr")                         \
  LARGE(Ireduce_scatter_block, ireduce_scatter_block, 7, start_collective, "..NT.cr")             \
  LARGE(Iscan, iscan, 7, start_collective, "..nt.cr")                                             \
  LARGE(Iexscan, iexscan, 7, start_collective, "..nt.cr")                                         \
  LARGE(Neighbor_allgather, neighbor_allgather, 7, collective, "....NTc")                         \
  LARGE(Neighbor_allgatherv, neighbor_allgatherv, 8, collective, "....V.Tc")                      \
  LARGE(Neighbor_alltoall, neighbor_alltoall, 7, collective, "....NTc")                           \
  LARGE(Neighbor_alltoallv, neighbor_alltoallv, 9, collective, ".....V.Tc")                       \
  LARGE(Neighbor_alltoallw, neighbor_alltoallw, 9, collective, ".....V.Yc")                       \
  LARGE(Ineighbor_allgather, ineighbor_allgather, 8, start_collective, "....NTcr")                \
  LARGE(Ineighbor_allgatherv, ineighbor_allgatherv, 9, start_collective, "....V.Tcr")             \
  LARGE(Ineighbor_alltoall, ineighbor_alltoall, 8, start_collective, "....NTcr")                  \
  LARGE(Ineighbor_alltoallv, ineighbor_alltoallv, 10, start_collective, ".....V.Tcr")             \
  LARGE(Ineighbor_alltoallw, ineighbor_alltoallw, 10, start_collective, ".....V.Ycr")             \
  EARLY(Barrier_init, barrier_init, 3, prepare_collective, "c.r")                                 \
  EARLY(Bcast_init, bcast_init, 7, prepare_collective, ".ntoc.r")                                 \
  EARLY(Reduce_init, reduce_init, 9, prepare_collective, "..nt.oc.r")                             \
  EARLY(Allreduce_init, allreduce_init, 8, prepare_collective, "..nt.c.r")                        \
  EARLY(Gather_init, gather_init, 10, prepare_collective, ".nt.NToc.r")                           \
  EARLY(Gatherv_init, gatherv_init, 11, prepare_collective, ".nt.V.Toc.r")                        \
  EARLY(Scatter_init, scatter_init, 10, prepare_collective, ".NT.ntoc.r")                         \
  EARLY(Scatterv_init, scatterv_init, 11, prepare_collective, ".V.T.ntoc.r")                      \
  EARLY(Allgather_init, allgather_init, 9, prepare_collective, "....NTc.r")                       \
  EARLY(Allgatherv_init, allgatherv_init, 10, prepare_collective, "....V.Tc.r")                   \
  EARLY(Alltoall_init, alltoall_init, 9, prepare_collective, "....NTc.r")                         \
  EARLY(Alltoallv_init, alltoallv_init, 11, prepare_collective, ".....V.Tc.r")                    \
  EARLY(Alltoallw_init, alltoallw_init, 11, prepare_collective, ".....V.Yc.r")                    \
  EARLY(Reduce_scatter_init, reduce_scatter_init, 8, prepare_collective, "..VT.c.r")              \
  EARLY(Reduce_scatter_block_init, reduce_scatter_block_init, 8, prepare_collective, "..NT.c.r")  \
  EARLY(Scan_init, scan_init, 8, prepare_collective, "..nt.c.r")                                  \
  EARLY(Exscan_init, exscan_init, 8, prepare_collective, "..nt.c.r")                              \
  EARLY(Neighbor_allgather_init, neighbor_allgather_init, 9, prepare_collective, "....NTc.r")     \
  EARLY(Neighbor_allgatherv_init, neighbor_allgatherv_init, 10, prepare_collective, "....V.Tc.r") \
  EARLY(Neighbor_alltoall_init, neighbor_alltoall_init, 9, prepare_collective, "....NTc.r")       \
  EARLY(Neighbor_alltoallv_init, neighbor_alltoallv_init, 11, prepare_collective, ".....V.Tc.r")  \
  EARLY(Neighbor_alltoallw_init, neighbor_alltoallw_init, 11, prepare_collective, ".....V.Yc.r")  \
  ROW(Comm_dup, comm_dup, 2, collective, "cD")                                                    \
  ROW(Comm_dup_with_info, comm_dup_with_info, 3, collective, "c.D")                               \
  ROW(Comm_idup, comm_idup, 3, start_collective, "cDr")                                           \
  ROW(Comm_idup_with_info, comm_idup_with_info, 4, start_collective, "c.Dr")                      \
  ROW(Comm_split, comm_split, 4, collective, "c..C")                                              \
  ROW(Comm_split_type, comm_split_type, 5, collective, "c...C")                                   \
  ROW(Comm_create, comm_create, 3, collective, "c.C")                                             \
  ROW(Comm_create_group, comm_create_group, 4, none, "c..C")                                      \
  ROW(Comm_create_from_group, comm_create_from_group, 5, none, "....C")                           \
  ROW(Cart_create, cart_create, 6, collective, "c....C")                                          \
  ROW(Cart_sub, cart_sub, 3, collective, "c.C")                                                   \
  ROW(Graph_create, graph_create, 6, collective, "c....C")                                        \
  ROW(Dist_graph_create, dist_graph_create, 9, collective, "c.......C")                           \
  ROW(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, collective, "c........C")       \
  ROW(Intercomm_create, intercomm_create, 6, none, ".....C")                                      \
  ROW(Intercomm_create_from_groups, intercomm_create_from_groups, 8, none, ".......C")            \
  ROW(Intercomm_merge, intercomm_merge, 3, collective, "c.C")                                     \
  ROW(Comm_spawn, comm_spawn, 9, collective, ".....cC.+")                                         \
  ROW(Comm_spawn_multiple, comm_spawn_multiple, 10, collective, "......cC.+")                     \
  ROW(Comm_accept, comm_accept, 5, collective, "...cC")                                           \
  ROW(Comm_connect, comm_connect, 5, collective, "...cC")                                         \
  ROW(Comm_join, comm_join, 2, none, ".C")                                                        \
  ROW(Comm_set_info, comm_set_info, 2, none, "..")                                                \
  ROW(Comm_free, comm_free, 1, free_communicator, "c")                                            \
  ROW(Comm_disconnect, comm_disconnect, 1, free_communicator, "c")                                \
  LARGE(Win_create, win_create, 6, collective, "....cW")                                          \
  LARGE(Win_allocate, win_allocate, 6, collective, "...c.W")                                      \
  LARGE(Win_allocate_shared, win_allocate_shared, 6, collective, "...c.W")                        \
  ROW(Win_create_dynamic, win_create_dynamic, 3, collective, ".cW")                               \
  ROW(Win_free, win_free, 1, free_window, "w")                                                    \
  ROW(Win_set_info, win_set_info, 2, none, "..")                                                  \
  ROW(Win_fence, win_fence, 2, collective, ".w")                                                  \
  ROW(Win_start, win_start, 3, begin_access, "G.w")                                               \
  ROW(Win_complete, win_complete, 1, end_access, "w")                                             \
  ROW(Win_post, win_post, 3, expose, "G.w")                                                       \
  ROW(Win_wait, win_wait, 1, end_exposure, "w")                                                   \
  ROW(Win_test, win_test, 2, test_exposure, "wb")                                                 \
  ROW(Win_lock, win_lock, 4, none, "....")                                                        \
  ROW(Win_unlock, win_unlock, 2, none, "..")                                                      \
  ROW(Win_lock_all, win_lock_all, 2, none, "..")                                                  \
  ROW(Win_unlock_all, win_unlock_all, 1, none, ".")                                               \
  ROW(Win_flush, win_flush, 2, none, "..")                                                        \
  ROW(Win_flush_all, win_flush_all, 1, none, ".")                                                 \
  ROW(Win_flush_local, win_flush_local, 2, none, "..")                                            \
  ROW(Win_flush_local_all, win_flush_local_all, 1, none, ".")                                     \
  ROW(Win_sync, win_sync, 1, none, ".")                                                           \
  LARGE(Put, put, 8, put, ".ntp...w")                                                             \
  LARGE(Rput, rput, 9, put, ".ntp...wr")                                                          \
  LARGE(Accumulate, accumulate, 9, put, ".ntp....w")                                              \
  LARGE(Raccumulate, raccumulate, 10, put, ".ntp....wr")                                          \
  LARGE(Get, get, 8, get, ".ntp...w")                                                             \
  LARGE(Rget, rget, 9, get, ".ntp...wr")                                                          \
  LARGE(Get_accumulate, get_accumulate, 12, get, "....ntp....w")                                  \
  LARGE(Rget_accumulate, rget_accumulate, 13, get, "....ntp....wr")                               \
  ROW(Fetch_and_op, fetch_and_op, 7, get, "..tp..w")                                              \
  ROW(Compare_and_swap, compare_and_swap, 7, get, "...tp.w")                                      \
  ROW(File_open, file_open, 5, collective, "cu..H")                                               \
  ROW(File_close, file_close, 1, close_file, "H")                                                 \
  ROW(File_delete, file_delete, 2, none, "..")                                                    \
  ROW(File_sync, file_sync, 1, file_collective, "F")                                              \
  ROW(File_set_view, file_set_view, 6, file_collective, "F.....")                                 \
  ROW(File_set_size, file_set_size, 2, none, "..")                                                \
  ROW(File_preallocate, file_preallocate, 2, none, "..")                                          \
  ROW(File_seek, file_seek, 3, none, "...")                                                       \
  ROW(File_seek_shared, file_seek_shared, 3, none, "...")                                         \
  ROW(File_set_info, file_set_info, 2, none, "..")                                                \
  ROW(File_set_atomicity, file_set_atomicity, 2, none, "..")                                      \
  LARGE(File_read, file_read, 5, file, "F.nt.")                                                   \
  LARGE(File_write, file_write, 5, file, "F.nt.")                                                 \
  LARGE(File_read_all, file_read_all, 5, file_collective, "F.nt.")                                \
  LARGE(File_write_all, file_write_all, 5, file_collective, "F.nt.")                              \
  LARGE(File_read_at, file_read_at, 6, file, "F..nt.")                                            \
  LARGE(File_write_at, file_write_at, 6, file, "F..nt.")                                          \
  LARGE(File_read_at_all, file_read_at_all, 6, file_collective, "F..nt.")                         \
  LARGE(File_write_at_all, file_write_at_all, 6, file_collective, "F..nt.")                       \
  LARGE(File_read_shared, file_read_shared, 5, file, "F.nt.")                                     \
  LARGE(File_write_shared, file_write_shared, 5, file, "F.nt.")                                   \
  LARGE(File_read_ordered, file_read_ordered, 5, file_collective, "F.nt.")                        \
  LARGE(File_write_ordered, file_write_ordered, 5, file_collective, "F.nt.")                      \
  LARGE(File_iread, file_iread, 5, file, "F.ntr")                                                 \
  LARGE(File_iwrite, file_iwrite, 5, file, "F.ntr")                                               \
  LARGE(File_iread_all, file_iread_all, 5, file, "F.ntr")                                         \
  LARGE(File_iwrite_all, file_iwrite_all, 5, file, "F.ntr")                                       \
  LARGE(File_iread_at, file_iread_at, 6, file, "F..ntr")                                          \
  LARGE(File_iwrite_at, file_iwrite_at, 6, file, "F..ntr")                                        \
  LARGE(File_iread_at_all, file_iread_at_all, 6, file, "F..ntr")                                  \
  LARGE(File_iwrite_at_all, file_iwrite_at_all, 6, file, "F..ntr")                                \
  LARGE(File_iread_shared, file_iread_shared, 5, file, "F.ntr")                                   \
  LARGE(File_iwrite_shared, file_iwrite_shared, 5, file, "F.ntr")                                 \
  LARGE(File_read_all_begin, file_read_all_begin, 4, file, "F.nt")                                \
  ROW(File_read_all_end, file_read_all_end, 3, none, "...")                                       \
  LARGE(File_write_all_begin, file_write_all_begin, 4, file, "F.nt")                              \
  ROW(File_write_all_end, file_write_all_end, 3, none, "...")                                     \
  LARGE(File_read_at_all_begin, file_read_at_all_begin, 5, file, "F..nt")                         \
  ROW(File_read_at_all_end, file_read_at_all_end, 3, none, "...")                                 \
  LARGE(File_write_at_all_begin, file_write_at_all_begin, 5, file, "F..nt")                       \
  ROW(File_write_at_all_end, file_write_at_all_end, 3, none, "...")                               \
  LARGE(File_read_ordered_begin, file_read_ordered_begin, 4, file, "F.nt")                        \
  ROW(File_read_ordered_end, file_read_ordered_end, 3, none, "...")                               \
  LARGE(File_write_ordered_begin, file_write_ordered_begin, 4, file, "F.nt")                      \
  ROW(File_write_ordered_end, file_write_ordered_end, 3, none, "...")

namespace ranksight::probe {

// What the recorder does beyond noting the call's times.
enum class Action : std::uint8_t {
  none,
  init,
  finalize,
  open_session,
  close_session,
  message,  // sends, receives or both, at once or by a new request
  prepare,  // a persistent request
  start,
  complete,
  free_request,
  cancel,
  probe,
  collective,
  start_collective,
  prepare_collective,
  put,
  get,
  free_communicator,
  free_window,
  expose,
  begin_access,
  end_access,
  end_exposure,
  file,
  file_collective,
  close_file,
  control,

  // From here on they are polls.
  test,
  inspect,  // tells which requests are done, and leaves them to the program
  peek,
  match,  // takes a message off the queue, so it counts as its receive
  test_exposure,
};

// Whom a collective has a block of data for.
enum class Reach : std::uint8_t { peers, own_group, neighbours };

struct MpiRoutine {
  static constexpr std::uint8_t absent = 0xFF;

  consteval MpiRoutine(const char* its_name, std::size_t count, Action its_action, std::string_view letters)
      : name(its_name),
        arity(static_cast<std::uint8_t>(count - (letters.ends_with('+') ? 1 : 0))),
        most_words(static_cast<std::uint8_t>(count + 2)),
        action(its_action) {
    if (count != letters.size()) __builtin_trap();
    if (std::string_view(name).find("educe_scatter") != std::string_view::npos) reach = Reach::own_group;
    if (std::string_view(name).find("eighbor_") != std::string_view::npos) reach = Reach::neighbours;
    places.fill(absent);
    uses_file = letters.find_first_of("FH") != std::string_view::npos;
    for (std::uint8_t place = 0; place < arity; ++place) {
      if (letters[place] != '.') places.at(static_cast<std::size_t>(letters[place] - 'A')) = place;
    }
  }

  // Whether it runs the callbacks of attributes, which may communicate.
  bool runs_callbacks() const {
    return action == Action::finalize || action == Action::free_communicator || action == Action::free_window ||
           has('D');
  }

  bool has(char letter) const { return place_of(letter) != absent; }
  std::uint8_t place_of(char letter) const { return places[static_cast<std::size_t>(letter - 'A')]; }

  const char* name;
  std::uint8_t arity;
  std::uint8_t most_words;  // with Fortran's error code and lengths
  Action action;
  Reach reach = Reach::peers;
  bool uses_file = false;
  std::array<std::uint8_t, 'z' - 'A' + 1> places{};
};

}  // namespace ranksight::probe
