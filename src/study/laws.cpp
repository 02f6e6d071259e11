#include "study/laws.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

namespace ranksight {
namespace {

using Matrix = std::vector<std::vector<double>>;

constexpr std::size_t term_count = 11;

// How likely each is before any measurement. Every further term makes a sum less likely.
constexpr std::array<double, term_count> priors = {0.3, 0.01, 0.015, 0.2, 0.01, 0.05, 0.008, 0.02, 0.025, 0.003, 0.003};

// There are so many sums of three that one of them often fits the noise.
constexpr double third_terms_prior = 0.1;

constexpr double least_weight = 0.05;  // of the best sum's

// No closer fit counts as better, since no run repeats more exactly.
constexpr double least_error = 0.002;

double value_of(Term term, double p) {
  const std::array<double, term_count> values = {1 / p,
                                                 std::pow(p, -2.0 / 3),
                                                 1 / std::sqrt(p),
                                                 1,
                                                 1 - 1 / p,
                                                 std::log2(p),
                                                 std::sqrt(p),
                                                 p - 1,
                                                 p,
                                                 p * std::log2(p),
                                                 p * p};
  return values.at(static_cast<std::size_t>(term));
}

// Of a symmetric matrix. None unless it is clearly positive definite.
std::optional<Matrix> inverse_of(Matrix matrix) {
  const Matrix given = matrix;
  for (std::size_t at = 0; at < matrix.size(); ++at) {
    const double pivot = std::exchange(matrix[at][at], 1);
    if (pivot <= 1e-10 * given[at][at]) return std::nullopt;
    for (double& cell : matrix[at]) cell /= pivot;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      const double factor = row == at ? 0 : std::exchange(matrix[row][at], 0);
      for (std::size_t column = 0; column < matrix.size(); ++column) matrix[row][column] -= factor * matrix[at][column];
    }
  }
  return matrix;
}

}  // namespace

double Law::Fit::at(double size) const {
  double time = 0;
  for (std::size_t nth = 0; nth < terms.size(); ++nth) time += factors[nth] * value_of(terms[nth], size);
  return time;
}

// By weighted least squares.
void Law::try_terms(std::vector<Term> terms, std::span<const Measured> points) {
  const std::size_t count = terms.size();
  Matrix products(count, std::vector<double>(count));
  std::vector<double> with_times(count);
  for (const auto& [size, time, scale] : points) {
    for (std::size_t row = 0; row < count; ++row) {
      const double weighted = value_of(terms[row], size) / (scale * scale);
      with_times[row] += weighted * time;
      for (std::size_t column = 0; column < count; ++column)
        products[row][column] += weighted * value_of(terms[column], size);
    }
  }
  const std::optional<Matrix> inverse = inverse_of(products);
  if (!inverse) return;
  Fit fit{std::move(terms), std::vector<double>(count), *inverse};
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t column = 0; column < count; ++column)
      fit.factors[row] += (*inverse)[row][column] * with_times[column];
    if (fit.factors[row] < 0) return;
  }
  double squares = 0;
  for (const auto& [size, time, scale] : points) squares += std::pow((fit.at(size) - time) / scale, 2);
  const auto freedom = static_cast<double>(points.size() - count);
  const double variance = squares / freedom + least_error * least_error;
  fit.error = std::sqrt(squares / static_cast<double>(points.size()));
  fit.weight = -0.5 * static_cast<double>(points.size() - 1) * std::log(variance);
  if (count > 2) fit.weight += std::log(third_terms_prior);
  for (const Term term : fit.terms) fit.weight += std::log(priors.at(static_cast<std::size_t>(term)));
  for (std::vector<double>& row : fit.covariance) {
    for (double& cell : row) cell *= variance;
  }
  fits_.push_back(std::move(fit));
}

Law::Law(std::span<const Measured> points) {
  std::set<double> sizes;
  for (const Measured& point : points) sizes.insert(point.size);
  sizes_ = sizes.size();
  const std::size_t most_terms = std::min<std::size_t>(sizes.size() - 1, 3);
  for (unsigned chosen = 1; chosen < 1U << term_count; ++chosen) {
    std::vector<Term> terms;
    for (unsigned term = 0; term < term_count; ++term) {
      if ((chosen >> term & 1U) != 0) terms.push_back(static_cast<Term>(term));
    }
    if (terms.size() <= most_terms) try_terms(std::move(terms), points);
  }
  std::ranges::stable_sort(fits_, std::greater(), &Fit::weight);
  // Only the likely ones count, or a square with a hundredth of the weight would decide all.
  const double best = fits_.front().weight;
  std::erase_if(fits_, [&](const Fit& fit) { return fit.weight < best + std::log(least_weight); });
  double sum = 0;
  for (Fit& fit : fits_) sum += fit.weight = std::exp(fit.weight - best);
  for (Fit& fit : fits_) fit.weight /= sum;
}

double Law::variance_at(double size) const {
  const Fit& best = fits_.front();
  double variance = 0;
  for (std::size_t row = 0; row < best.terms.size(); ++row) {
    for (std::size_t column = 0; column < best.terms.size(); ++column)
      variance += value_of(best.terms[row], size) * best.covariance[row][column] * value_of(best.terms[column], size);
  }

  for (const Fit& fit : fits_) variance += fit.weight * std::pow(fit.at(size) - best.at(size), 2);
  return variance;
}

Term Law::Fit::main_term(double size, Term ideal) const {
  std::pair<double, Term> most{0, ideal};
  for (std::size_t nth = 0; nth < terms.size(); ++nth) {
    if (terms[nth] > ideal) most = std::max(most, {factors[nth] * value_of(terms[nth], size), terms[nth]});
  }
  if (most.second == Term::surface_2d) return Term::surface_3d;
  return most.second == Term::peers ? Term::linear : most.second;
}

// With one size to spare, some sum always fits by chance. Only the most usual one is believed then.
std::optional<Term> Law::main_term(double size, Term ideal) const {
  constexpr double least_agreement = 0.6;
  const Fit& best = fits_.front();
  const Term term = best.main_term(size, ideal);
  double agreement = 0;
  for (const Fit& fit : fits_) agreement += fit.main_term(size, ideal) == term ? fit.weight : 0;
  const bool may_be_chance = best.terms.size() + 1 == sizes_ && term != Term::constant;
  return term == ideal || agreement < least_agreement || may_be_chance ? std::nullopt : std::optional(term);
}

}  // namespace ranksight
