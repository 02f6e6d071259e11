#include "probe/recorder/world.hpp"

#include "probe/recorder/handle_map.hpp"

namespace ranksight::probe {

using layout::Definition;

void World::announce() { journal_.define(Definition::mpi_begun, {}); }

void World::open() {
  const std::scoped_lock lock(mutex_);
  int level = MPI_THREAD_SINGLE;
  mpi.query_thread(&level);
  if (level == MPI_THREAD_MULTIPLE) has_concurrent_calls = true;
  MPI_Comm parent = mpi.no_communicator;
  mpi.comm_get_parent(&parent);
  if (parent != mpi.no_communicator) journal_.define(Definition::spawned, {});
  is_initialised_ = true;
  update();
}

void World::close() {
  const std::scoped_lock lock(mutex_);
  is_initialised_ = false;
  update();
}

void World::open_session(Session session) {
  const std::scoped_lock lock(mutex_);
  has_concurrent_calls = true;
  sessions_.push_back(session);
  update();
}

void World::close_session(Session session) {
  const std::scoped_lock lock(mutex_);
  // Another thread's new session may have the same handle by now.
  if (const auto found = std::ranges::find(sessions_, session); found != sessions_.end()) sessions_.erase(found);
  update();
}

void World::catch_up() {
  const std::scoped_lock lock(mutex_);
  int has_begun = 0;
  int has_ended = 0;
  mpi.initialized(&has_begun);
  mpi.finalized(&has_ended);
  if (has_ended != 0 && is_initialised_) close();
  if (has_begun == 0 || has_ended != 0 || is_placed_) return;
  announce();
  open();
}

MPI_Group World::group() {
  const std::scoped_lock lock(mutex_);
  MPI_Group all{};
  if (is_initialised_) {
    mpi.comm_group(mpi.world, &all);
  } else {
    mpi.group_from_session(sessions_.back(), "mpi://WORLD", &all);
  }
  return all;
}

void World::update() {
  is_open_ = is_initialised_ || !sessions_.empty();
  if (!is_open_) journal_.define(Definition::mpi_ended, {});
  if (!is_open_ || std::exchange(is_placed_, true)) return;
  journal_.define(Definition::started, Payload(ticks()));
  MPI_Group all = group();
  int rank = 0;
  int ranks = 0;
  mpi.group_rank(all, &rank);
  mpi.group_size(all, &ranks);
  mpi.group_free(&all);
  journal_.place_by_launch(static_cast<std::uint64_t>(rank), static_cast<std::uint64_t>(ranks));
}

}  // namespace ranksight::probe
