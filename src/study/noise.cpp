#include "study/noise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ranksight {

// Below five degrees from the table, rounded down, and else by Fisher's expansion.
double t_quantile(double degrees_of_freedom) {
  constexpr std::array few = {12.706, 4.303, 3.182, 2.776};
  const double degrees = std::max(degrees_of_freedom + 1e-9, 1.0);
  if (degrees < 5) return few.at(static_cast<std::size_t>(degrees) - 1);
  return 1.95996 + (2.37227 + (2.8225 + (2.55585 + 1.58953 / degrees) / degrees) / degrees) / degrees;
}

void Repeated::add(Int128 value) {
  sum_ += value;
  squares_ += static_cast<long double>(value) * static_cast<long double>(value);
}

double Repeated::variance() const {
  if (runs_ < 2) return 0;
  const auto sum = static_cast<long double>(sum_);
  return static_cast<double>(std::max(squares_ - sum * sum / runs_, 0.0L) / (runs_ - 1));
}

std::optional<Int128> margin_of_change(const Repeated& before, const Repeated& after) {
  if (before.runs() + after.runs() < 3) return std::nullopt;
  const auto old_runs = static_cast<double>(before.runs());
  const auto new_runs = static_cast<double>(after.runs());
  // A single run is taken to be as noisy as those of the other side.
  const bool is_pooled = std::min(before.runs(), after.runs()) == 1;
  const double old_part = (is_pooled ? before.variance() + after.variance() : before.variance()) / old_runs;
  const double new_part = (is_pooled ? before.variance() + after.variance() : after.variance()) / new_runs;
  const double variance = old_part + new_part;
  if (variance == 0) return 0;
  const double degrees =
      is_pooled ? old_runs + new_runs - 2
                : variance * variance / (old_part * old_part / (old_runs - 1) + new_part * new_part / (new_runs - 1));
  return static_cast<Int128>(std::ceil(t_quantile(degrees) * std::sqrt(variance)));
}

}  // namespace ranksight
