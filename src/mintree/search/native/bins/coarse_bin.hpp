// The cuts inside one coarse bin of the grid's open column, and the histogram of the rows before any of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "bins/grid.hpp"

namespace mintree::bins {

template <class Lane>
class CoarseBin {
  using Vector = typename Lanes<Lane>::Vector;

 public:
  // The bin's rows before a cut.
  struct Prefix {
    int rows = 0;
    std::int64_t weight = 0, count = 0;
  };

  // Lists the side's rows in the bin after the coarse `edge`. Prefix 0 has none of them, and the last has
  // all.
  void load(Grid<Lane>& grid, int column, int edge) {
    grid_ = &grid;
    const auto coarse_edges = grid.layout.coarse_edges(column);
    const auto items = grid.view().by_rank(column);
    const Lane* const tags = grid.sorted[column].tags;
    const int begin = coarse_edges[edge].at, end = coarse_edges[edge + 1].at;
    grid.work.stepped += 100 + 5 * (end - begin);
    if (std::ssize(members_) <= end - begin) {
      members_.resize(end - begin + 1);
      prefixes_.resize(members_.size());
    }
    int size = 0;
    for (int at = begin; at < end; ++at) {  // writing first and advancing after avoids a branch
      members_[size] = {at, items[at].row, false};
      size += (tags[at] & 1) == grid.side();
    }
    Prefix prefix;
    int last = 0;
    for (int rank = -1; prefix.rows < size; ++prefix.rows) {
      const View::Item item = items[members_[prefix.rows].at];
      prefixes_[last] = prefix;
      last += item.rank != std::exchange(rank, item.rank);
      prefix.weight += grid.batch.rows[item.row].weight;
      prefix.count += grid.batch.rows[item.row].count;
    }
    prefixes_[last_ = last] = prefix;
    histogram_ = grid.copy_before(edge);
    held_ = 0;
  }

  int last() const { return last_; }
  const Prefix& operator[](int prefix) const { return prefixes_[prefix]; }
  int position(int prefix) const { return members_[prefixes_[prefix].rows - 1].at + 1; }

  // The histogram of all the side's rows up to the end of a prefix. It lasts until the next call.
  const Vector* before(int prefix) {
    const int rows = prefixes_[prefix].rows;
    const std::span moves(&members_[std::min(held_, rows)], std::abs(rows - held_));
    for (Move& move : moves) move.removes = rows < held_;
    held_ = rows;
    grid_->batch.gather(moves);
    grid_->work.stepped += moves.size() * (8 + 3 * grid_->batch.additions() / 2);
    grid_->work.swept += 3 * grid_->batch.add_to(histogram_);
    grid_->batch.clear();
    return histogram_;
  }

 private:
  Grid<Lane>* grid_ = nullptr;
  std::vector<Move> members_;
  std::vector<Prefix> prefixes_;
  Vector* histogram_ = nullptr;
  int last_ = 0, held_ = 0;
};

}  // namespace mintree::bins
