#include "model/limits.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/units.hpp"

namespace ranksight {

void Limit::refuse() const {
  throw Error(fmt::format("the input is past the limit of {} {}. It is probably damaged; if not, record less detail.",
                          count_text(most), what));
}

}  // namespace ranksight
