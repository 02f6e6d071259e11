#include "render/heat_map.hpp"

#include <algorithm>

namespace ranksight {

void HeatMap::read_row(std::size_t row, std::span<double> amounts) const {
  if (fill_row) {
    fill_row(row, amounts);
  } else {
    std::ranges::replace_copy(std::span(values).subspan(row * labels.size(), labels.size()), amounts.begin(), 0.0,
                              nothing);
  }
}

HeatScale HeatMap::scale() const {
  return chosen_scale ? *chosen_scale : HeatScale{.high = values.empty() ? 0 : std::ranges::max(values)};
}

std::vector<std::string> HeatMap::legend() const {
  if (labels.empty()) return {};
  std::vector<std::string> texts(legend_places.size());
  std::ranges::transform(legend_places, texts.begin(),
                         [&](double place) { return value_text(scale().amount_at(place)); });
  return texts;
}

std::vector<std::int32_t> HeatMap::shade_numbers() const {
  const HeatScale ramp = scale();
  std::vector<double> amounts(labels.size());
  std::vector<std::int32_t> numbers;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    read_row(row, amounts);
    for (const double amount : amounts)
      numbers.push_back(amount == nothing ? -1 : static_cast<std::int32_t>(ramp.shade_of(amount)));
  }
  return numbers;
}

}  // namespace ranksight
