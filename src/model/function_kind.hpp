#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ranksight {

enum class Category : std::uint8_t {
  compute,
  communication,
  synchronisation,
  io,
  idle,
  overhead,  // neither the program's own work nor waiting for others, such as flushing the trace
};
constexpr std::size_t category_count = 6;

// Who has to wait for whom in a collective call.
enum class Collective : std::uint8_t {
  none,
  barrier,
  all_reduce,
  all_to_all,  // any other in which every rank needs every other
  from_root,
  to_root,
  other,  // promises no order: a scan, a non-blocking start, making a communicator
};

struct FunctionKind {
  Category category = Category::compute;
  Collective collective = Collective::none;
};

// By the one table of well-known names: MPI, NCCL, RCCL, gloo, OpenSHMEM, OpenMP and POSIX.
FunctionKind kind_by_name(std::string_view name);

std::string_view name_of(Category category);

// Time spent on other ranks or threads rather than on the program's own work.
constexpr bool is_cooperation(Category category) {
  return category == Category::communication || category == Category::synchronisation;
}

}  // namespace ranksight
