// Lists the places to cut inside one coarse bin, and builds the histogram of the rows before each.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "squares/grid.hpp"

namespace mintree::squares {

class CoarseBin {
 public:
  struct Place {
    int rows;      // of the grid's side, from the start of the bin
    int position;  // in the column
    Amount before;
  };

  std::vector<Place> places;  // from one edge to the other

  // The column must be open. `before` is what the rows before the bin amount to.
  void load(const Grid& grid, int column, int edge, Amount before) {
    const Layout& layout = grid.layout;
    grid_ = &grid;
    start_ = grid.before(column, edge);
    cells_.resize(static_cast<std::size_t>(layout.lanes) * layout.groups);
    added_.assign(layout.columns.size(), -1);
    const auto items = layout.view().by_rank(column);
    const auto is_on_side = grid.membership();
    const int first = layout.position_of(column, edge), end = layout.position_of(column, edge + 1);
    rows_.resize(end - first);
    int count = 0;
    for (int at = first; at < end; ++at) rows_[count] = at, count += is_on_side(items[at].row);
    places.assign(1, {0, first, before});
    for (int i = 0; i < count; ++i) {
      const int at = rows_[i];
      const Quad cell = layout.cells[rows_[i] = items[at].row];
      before =
          before + Amount{static_cast<std::int64_t>(cell[kCount]), static_cast<std::int64_t>(cell[kWeight])};
      if (i + 1 == count || items[rows_[i + 1]].rank != items[at].rank)
        places.push_back({i + 1, at + 1, before});
    }
  }

  // The histogram of the rows before a place. Only `columns` are valid in it, and they may be reordered.
  Histogram before(int place, std::span<int> columns) {
    for (const int column : columns)
      if (added_[column] < 0) start(column);
    for (const int to = places[place].rows; !columns.empty();) {
      const int from = added_[columns.front()];
      const auto others = std::ranges::partition(columns, [&](int column) { return added_[column] == from; });
      const std::span alike(columns.begin(), others.begin());
      const auto moved = std::span(rows_).subspan(std::min(from, to), std::abs(from - to));
      grid_->add(moved, from < to ? 1 : -1, alike, cells_.data());
      for (const int column : alike) added_[column] = to;
      columns = others;
    }
    return grid_->as_histogram(cells_.data());
  }

 private:
  void start(int column) {
    const Layout& layout = grid_->layout;
    const auto [first, end, first_edge, coarse_bins] = layout.columns[column];
    for (std::size_t offset = 0; offset < cells_.size(); offset += layout.lanes)
      for (std::size_t at = offset + first; at < offset + end; ++at)
        cells_[at] = start_.plus[at] - start_.minus[at];
    added_[column] = 0;
  }

  const Grid* grid_ = nullptr;
  Histogram start_{};
  std::vector<int> rows_;
  std::vector<Quad> cells_;
  std::vector<int> added_;  // by column: the rows that were added to its cells, or -1 if those are unset
};

}  // namespace mintree::squares
