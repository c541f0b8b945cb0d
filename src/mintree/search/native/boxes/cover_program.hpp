// Solves the linear program of fractional set cover: the least total share of boxes that covers each row.
//
// It uses the simplex method with a dense inverse, so it resumes in microseconds when boxes are added. Its
// dual prices only suggest weights, so rounding can weaken a bound but never make it wrong.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "boxes/heavy_boxes.hpp"
#include "common/random.hpp"

namespace mintree::boxes {

class CoverProgram {
 public:
  static constexpr double kNegligible = 1e-3;

  // Begins with a box for each row.
  CoverProgram(int rows, Random& random)
      : rows_(rows), inverse_(static_cast<std::size_t>(rows) * rows), prices_(rows, 1) {
    for (int row = 0; row < rows; ++row) {
      boxes_.emplace_back().add(row);
      basis_.push_back(row);
      shares_.push_back(1 + kPerturbation * random.fraction());  // perturbed, so that the pivots do not cycle
      inverse(row)[row] = 1;
    }
  }

  void add(const Set& box) { boxes_.push_back(box); }
  const std::vector<Set>& boxes() const { return boxes_; }
  const std::vector<double>& prices() const { return prices_; }

  double price(const Set& box) const {
    double total = 0;
    box.each([&](int row) { total += prices_[row]; });
    return total;
  }

  void each_in_use(auto&& visit) const {
    for (int slot = 0; slot < rows_; ++slot)
      if (basis_[slot] != kSurplus && shares_[slot] > kNegligible) visit(boxes_[basis_[slot]], shares_[slot]);
  }

  void solve(Effort& effort) {
    for (int pivots = 0; pivots < kMostPivotsPerRow * rows_ && pivot(effort); ++pivots) continue;
  }

 private:
  static constexpr int kSurplus = -1, kMostPivotsPerRow = 30;
  static constexpr double kTolerance = 1e-6, kZero = 1e-11;  // for a pivot, and for an entry of the inverse
  static constexpr double kPerturbation = 1e-4;
  static constexpr double kGoodGain = 0.02;  // a surplus variable with this gain enters without pricing boxes

  double* inverse(int row) { return &inverse_[static_cast<std::size_t>(row) * rows_]; }

  bool pivot(Effort& effort) {
    const int cheapest = std::ranges::min_element(prices_) - prices_.begin();
    double gain = -prices_[cheapest];
    int entering = kSurplus;
    const int priced = gain < kGoodGain ? std::ssize(boxes_) : 0;
    for (int box = 0; box < priced; ++box)
      if (const double excess = price(boxes_[box]) - 1; excess > gain) {
        gain = excess;
        entering = box;
      }
    if (gain < kNegligible) return false;

    std::vector<double> column(rows_);
    const auto add_row = [&](int row, double factor) {
      for (int slot = 0; slot < rows_; ++slot) column[slot] += factor * inverse(row)[slot];
    };
    if (entering == kSurplus)
      add_row(cheapest, -1);
    else
      boxes_[entering].each([&](int row) { add_row(row, 1); });
    int leaving = -1;
    for (int slot = 0; slot < rows_; ++slot)
      if (column[slot] > kTolerance &&
          (leaving < 0 || shares_[slot] * column[leaving] < shares_[leaving] * column[slot]))
        leaving = slot;
    if (leaving < 0) return false;

    const auto eliminate = [&](double* values) {
      const double factor = values[leaving] / column[leaving];
      for (int slot = 0; slot < rows_; ++slot) values[slot] -= factor * column[slot];
      return values[leaving] = factor;
    };
    eliminate(shares_.data());
    int touched = 0;
    for (int row = 0; row < rows_; ++row)
      if (std::abs(inverse(row)[leaving]) > kZero) {
        prices_[row] -= gain * eliminate(inverse(row));
        ++touched;
      }
    basis_[leaving] = entering;
    effort.spend(std::ssize(boxes_) / 2 + (touched + 32) * rows_ / 100);
    return true;
  }

  int rows_;
  std::vector<Set> boxes_;
  std::vector<int> basis_;  // by slot, a box or kSurplus
  std::vector<double> inverse_, prices_, shares_;
};

}  // namespace mintree::boxes
