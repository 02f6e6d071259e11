#include "probe/fabric/world.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>

namespace ranksight::fabric {

World::World() {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  for (const auto& one : of_every_rank(name)) hosts_.emplace_back(one.data());
}

std::vector<int> World::peers() const {
  std::vector<int> near;
  std::vector<int> far;
  for (int other = 0; other < size(); ++other) {
    if (other != rank_) (host(other) == host(rank_) ? near : far).push_back(other);
  }
  return far.empty() ? near : far;
}

void World::print(const std::string& text) const {
  if (rank_ != 0) return;
  if (std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) return;
  std::perror("ranksight-fabric: standard output");
  MPI_Abort(MPI_COMM_WORLD, 1);
}

std::string fixed(double number, int decimals) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%.*f", decimals, number);
  return text.data();
}

}  // namespace ranksight::fabric
