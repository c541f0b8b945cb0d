// Keeps the sums of one side of a cut by bin: of all its rows, and of those before each coarse edge.
//
// A histogram has the sums of each bin of each column. A column's table has one for the rows before each of
// its coarse edges. The grid keeps tables for the whole view and for the left side, and the right side is
// their difference. When the cut moves, a table takes only the rows that changed sides, and only once it is
// needed. The sums are exact, so that leaves no rounding behind.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "squares/layout.hpp"

namespace mintree::squares {

// The cells of `plus` less those of `minus`, by group of sums and then by lane.
struct Histogram {
  const Quad *plus, *minus;
};

class Grid {
 public:
  Layout layout;

  void load(const Instance& instance, const View& view, int forced_bins, std::size_t bytes, Stop& stop) {
    const std::size_t most_cells = bytes / sizeof(Quad);
    layout.load(instance, view, forced_bins, most_cells / 3, stop);
    cells_ = static_cast<std::size_t>(layout.lanes) * layout.groups;
    zeros_.assign(cells_, Quad{});
    running_.resize(cells_);
    tables_.clear();
    int most_edges = 0;
    for (const Layout::Column& column : layout.columns) {
      tables_.push_back({.edges = column.coarse_bins - 1});
      most_edges = std::max(most_edges, tables_.back().edges);
    }
    // The store begins with the histogram of all rows, and a scratch table for the columns that do not fit.
    tables_.push_back({.edges = 1, .is_kept = true});
    std::size_t used = (2 + most_edges) * cells_;
    for (Table& table : std::span(tables_).first(view.width())) {
      table.is_kept = used + 2 * table.edges * cells_ <= most_cells;
      table.offset = table.is_kept ? std::exchange(used, used + 2 * table.edges * cells_) : 2 * cells_;
    }
    if (used > capacity_) {
      store_.reset(), capacity_ = 0;
      store_ = std::make_unique_for_overwrite<Quad[]>(used);
      capacity_ = used;
    }
  }

  // From now on the rows are one side of the cut at position `at` of `column`.
  void select_side(int column, int at, Side side, Stop& stop) {
    cut_column_ = column, cut_at_ = at, side_ = side, stop_ = &stop;
    open(layout.view().width());
  }

  // Returns a test of whether a row is on that side.
  auto membership() const {
    return [positions = layout.positions(cut_column_), at = cut_at_, is_left = side_ == kLeft](int row) {
      return (positions[row] < at) == is_left;
    };
  }

  // Whether a column's table lasts while others are opened.
  bool keeps(int column) const { return tables_[column].is_kept; }

  // Brings a column's table up to date.
  void open(int column) {
    Table& table = tables_[column];
    const View& view = layout.view();
    const auto items = view.by_rank(cut_column_);
    if (!table.is_kept)
      return fill_table(column, view.part(cut_column_, cut_at_, side_), 1, nullptr, whole(table));
    if (!std::exchange(table.has_whole, true)) fill_table(column, items, 1, nullptr, whole(table));
    if (!cut_at_ || (table.cut_column == cut_column_ && table.cut_at == cut_at_)) return;
    // It starts from whichever is nearest: no rows, all rows, or the last cut.
    int from = 2 * cut_at_ < view.size() ? 0 : view.size();
    const Quad* base = from ? whole(table) : nullptr;
    if (table.cut_column == cut_column_ && std::abs(table.cut_at - cut_at_) <= std::abs(from - cut_at_))
      from = table.cut_at, base = left(table);
    const auto moved = items.subspan(std::min(from, cut_at_), std::abs(from - cut_at_));
    fill_table(column, moved, from < cut_at_ ? 1 : -1, base, left(table));
    table.cut_column = cut_column_, table.cut_at = cut_at_;
  }

  Histogram total() const { return before(layout.view().width(), 1); }

  // Of the rows before a coarse edge of an open column.
  Histogram before(int column, int edge) const {
    const Table& table = tables_[column];
    assert(edge <= table.edges);
    if (!edge) return {zeros_.data(), zeros_.data()};
    const std::size_t offset = (edge - 1) * cells_;
    if (!table.is_kept || !cut_at_) return {whole(table) + offset, zeros_.data()};
    if (side_ == kLeft) return {left(table) + offset, zeros_.data()};
    return {whole(table) + offset, left(table) + offset};
  }

  Histogram as_histogram(const Quad* cells) const { return {cells, zeros_.data()}; }

  // Adds rows to the bins of some columns in a histogram, or with the sign -1 takes them out.
  void add(std::span<const int> rows, double sign, const auto& columns, Quad* histogram) const {
    for (const int row : rows) {
      const Quad cell = layout.cells[row] * sign;
      const int* const lanes = layout.lanes_of(row);
#pragma GCC unroll 4
      for (const int column : columns) histogram[lanes[column]] += cell;
      if (layout.groups == 1) continue;
      const int label = layout.view().rows[row].label;
      Quad* const group = histogram + static_cast<std::size_t>(1 + label / kLanes) * layout.lanes;
      for (const int column : columns) group[lanes[column]][label % kLanes] += cell[kSum];
    }
  }

 private:
  struct Table {
    int edges;  // those inside the column
    bool is_kept = false, has_whole = false;
    std::size_t offset = 0;
    int cut_column = -1, cut_at = 0;  // whose left side it holds
  };

  Quad* whole(const Table& table) const { return &store_[table.offset]; }
  Quad* left(const Table& table) const { return whole(table) + table.edges * cells_; }

  // Sorts rows by their coarse bin in `column`.
  void sort_by_coarse_bin(int column, std::span<const View::Item> items) {
    const bool is_total = column == layout.view().width();
    const auto bin = [&](int row) { return is_total ? 0 : layout.coarse_bin[layout.lanes_of(row)[column]]; };
    starts_.assign(tables_[column].edges + 3, 0);
    for (const View::Item item : items) ++starts_[bin(item.row) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    grouped_.resize(std::max(grouped_.size(), items.size()));
    for (const View::Item item : items) grouped_[starts_[bin(item.row) + 1]++] = item.row;
  }

  // Makes `table` the sum of `base`, if there is one, and the table of these rows times `sign`.
  void fill_table(int column, std::span<const View::Item> items, double sign, const Quad* base, Quad* table) {
    sort_by_coarse_bin(column, items);
    const int width = layout.view().width();
    const std::size_t cells = cells_;
    Quad* const running = running_.data();
    std::fill_n(running, cells, Quad{});
    for (int edge = 0; edge < tables_[column].edges; ++edge, table += cells) {
      const auto rows = std::span(grouped_).subspan(starts_[edge], starts_[edge + 1] - starts_[edge]);
      stop_->tick(static_cast<int>((rows.size() * width + cells) / kCellsPerWork));
      add(rows, sign, std::views::iota(0, width), running);
      const Quad* const from = base ? base + edge * cells : zeros_.data();
#pragma GCC unroll 4
      for (std::size_t cell = 0; cell < cells; ++cell) table[cell] = from[cell] + running[cell];
    }
  }

  static constexpr std::size_t kCellsPerWork = 1024;

  std::vector<Table> tables_;  // by column, and then that of the total
  std::unique_ptr<Quad[]> store_;
  std::size_t capacity_ = 0, cells_ = 0;  // of the store, and of a histogram
  std::vector<Quad> zeros_, running_;
  std::vector<int> grouped_, starts_;
  int cut_column_ = 0, cut_at_ = 0;
  Side side_ = kRight;
  Stop* stop_ = nullptr;
};

}  // namespace mintree::squares
