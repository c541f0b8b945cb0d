// The best tree with one cut.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/stop.hpp"
#include "errors/answer.hpp"
#include "errors/cuts.hpp"

namespace mintree::errors {

// With two classes one running sum scores a column: the errors if the left side takes the first class. The
// same cut with its classes swapped errs on all the other rows.
inline void try_two_class_column(const Data& data, const View& view, std::size_t ordered, Answer& best) {
  const auto items = view.by_rank(ordered);
  const int first_class = view.classes[0], weight = view.weight;
  int errors = view.counts[first_class];
  for (std::size_t i = 0; i + 1 < items.size(); ++i) {
    const auto [row, rank] = items[i];
    const int is_first = -static_cast<int>(data.table.labels[row] == first_class);  // a mask: no branch
    errors += data.weights[row] - (2 * data.weights[row] & is_first);
    const int fewer = std::min(errors, weight - errors);
    if (fewer < best.errors && rank != items[i + 1].rank)
      best = {.errors = fewer, .cut = {data.ordered[ordered], rank}};
  }
}

// The leaf, unless a cut has fewer errors.
inline Answer best_stump(const Data& data, const View& view, Stop& stop) {
  Answer best{.errors = view.leaf_errors()};
  const auto try_cut = [&](Cut cut, const std::vector<int>& left) {
    const Threshold leaves(view, cut, left);
    if (const int errors = leaves.left_errors + leaves.right_errors; errors < best.errors)
      best = {.errors = errors, .cut = cut};
  };
  if (view.classes.size() == 2) {
    each_binary_cut(data, view, stop, try_cut);
    for (std::size_t i = 0; i < data.ordered.size(); ++i) try_two_class_column(data, view, i, best);
  } else {
    each_cut(data, view, stop, try_cut);
  }
  return best;
}

}  // namespace mintree::errors
