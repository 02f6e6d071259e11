// What repeated runs tell of a figure, by Student's and Welch's t.
#pragma once

#include <cstddef>
#include <optional>

#include "base/integers.hpp"

namespace ranksight {

// So many standard errors to either side hold 95%.
double t_quantile(double degrees_of_freedom);

// A figure over some runs, of which those that add nothing count as 0.
class Repeated {
 public:
  explicit Repeated(std::size_t runs) : runs_(runs) {}

  void add(Int128 value);
  std::size_t runs() const { return runs_; }
  Int128 mean() const { return rounded_mean(sum_, runs_); }
  double variance() const;  // 0 of one run

 private:
  std::size_t runs_;
  Int128 sum_ = 0;
  long double squares_ = 0;
};

// Half the width of the 95% interval of the difference of their means. None of two single runs.
std::optional<Int128> margin_of_change(const Repeated& before, const Repeated& after);

}  // namespace ranksight
