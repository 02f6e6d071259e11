// How a time depends on the size p of a job: a sum of a few usual terms, none of them negative.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace ranksight {

// From the one that falls fastest to the one that grows fastest.
enum class Term : std::uint8_t {
  shared,      // 1 / p
  surface_3d,  // p^(-2/3)
  surface_2d,  // p^(-1/2)
  constant,
  others,  // 1 - 1 / p, the share of ranks that are not oneself
  logarithm,
  root,
  peers,  // p - 1
  linear,
  linear_logarithm,
  square,
};

struct Measured {
  double size = 0;
  double time = 0;
  double scale = 0;  // above 0; its noise is taken to be in proportion
};

class Law {
 public:
  // The points are of at least two sizes, each 1 or more.
  explicit Law(std::span<const Measured> points);

  double at(double size) const { return fits_.front().at(size); }
  bool has_one_term() const { return fits_.front().terms.size() == 1; }

  // Of `at`: from the noise, and from the other sums that fit nearly as well.
  double variance_at(double size) const;

  // Of those that grow faster than `ideal`, the one with most time at that size. None unless the likely sums agree.
  std::optional<Term> main_term(double size, Term ideal) const;

  // Of the points, relative to their scales.
  double error() const { return fits_.front().error; }

 private:
  struct Fit {
    std::vector<Term> terms{};
    std::vector<double> factors{};
    std::vector<std::vector<double>> covariance{};  // of the factors
    double error = 0;
    double weight = 0;

    double at(double size) const;
    Term main_term(double size, Term ideal) const;
  };

  void try_terms(std::vector<Term> terms, std::span<const Measured> points);

  std::vector<Fit> fits_;  // the most likely first
  std::size_t sizes_ = 0;
};

}  // namespace ranksight
