// Lower bounds on the trees of two levels with each column at their root, from similar sets of rows.
//
// Neighbouring thresholds give sets that differ in a few rows. A tree's errors on a set S are at least its
// errors on a set T, less the weight of the rows in T but not in S.
#pragma once

#include "alternatives/data.hpp"

namespace mintree::alternatives {

class SimilarSets {
 public:
  static constexpr std::size_t kKept = 128;  // the most recent sets

  explicit SimilarSets(const Data& data) : data_(data) {}

  // For each column, a lower bound on what the two sides of any of its cuts cost together.
  std::vector<Cost> bounds(const Rows& rows) const {
    std::vector<Cost> bounds(data_.table.columns);
    for (const Set& set : sets_) {
      Cost saved = 0;
      for (std::size_t word = 0; word < rows.size() && saved < set.highest; ++word)
        each_bit(set.rows[word] & ~rows[word], word * 64,
                 [&](int row) { saved += data_.error_cost * data_.weights[row]; });
      for (std::size_t column = 0; column < bounds.size(); ++column)
        bounds[column] = std::max(bounds[column], set.bounds[column] - saved);
    }
    return bounds;
  }

  // The bounds must also hold for a cut that sends all the rows one way, as it may part a similar set.
  void keep(const Rows& rows, std::vector<Cost> bounds) {
    const Cost highest = std::ranges::max(bounds);
    if (sets_.size() < kKept) sets_.emplace_back();
    sets_[next_++ % kKept] = {rows, std::move(bounds), highest};
  }

 private:
  struct Set {
    Rows rows;
    std::vector<Cost> bounds;
    Cost highest = 0;
  };

  const Data& data_;
  std::vector<Set> sets_;
  std::size_t next_ = 0;
};

}  // namespace mintree::alternatives
