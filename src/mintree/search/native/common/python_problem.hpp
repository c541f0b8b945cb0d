// Converts Python's arrays to a Problem.
#pragma once

#include <algorithm>
#include <utility>

#include "common/problem.hpp"
#include "common/python.hpp"

namespace mintree {

using WideVector = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using RealVector = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using LeafPair = std::pair<std::int64_t, std::int64_t>;  // a leaf's least rows and weight

inline Problem to_problem(const Matrix& ranks, const Vector& labels, const WideVector& weights,
                          const Vector& counts, LeafPair min_leaf, Cost error_cost, Cost cut_cost) {
  return {.table = to_table(ranks, labels),
          .weights = {weights.data(), weights.data() + weights.size()},
          .counts = {counts.data(), counts.data() + counts.size()},
          .min_leaf = {std::max<std::int64_t>(1, min_leaf.first), min_leaf.second},
          .error_cost = error_cost,
          .cut_cost = cut_cost,
          .moments = {}};
}

// Makes its loss the squared error.
inline Problem with_moments(Problem problem, const RealVector& sums, const RealVector& squares,
                            const WideVector& most_costs, double class_target) {
  for (int row = 0; row < problem.table.rows; ++row)
    problem.moments.push_back({sums(row), squares(row), most_costs(row)});
  problem.class_target = class_target;
  return problem;
}

}  // namespace mintree
