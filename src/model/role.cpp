#include "model/role.hpp"
#include <array>

namespace ranksight {

std::string_view name_of(Category category) {
  constexpr std::array<std::string_view, category_count> names = {"compute", "communication", "synchronisation",
                                                                  "io",      "idle",          "overhead"};
  return names.at(raw(category));
}

}  // namespace ranksight
