// The table whose near-optimal trees are wanted, its sets of rows, and the resources of a search.
#pragma once

#include <array>
#include <bit>
#include <cassert>
#include <functional>
#include <new>

#include "common/stop.hpp"
#include "common/table.hpp"

namespace mintree::alternatives {

using Cost = std::int64_t;
using Rows = std::vector<std::uint64_t>;       // a bit for each row of the table
inline constexpr Cost kNever = Cost{1} << 61;  // an infinite cost, of which two still add up safely
inline constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;  // the multiplier of Fibonacci hashing

template <class Visit>
void each_bit(std::uint64_t word, int first, Visit visit) {
  for (; word != 0; word &= word - 1) visit(first + std::countr_zero(word));
}

template <class Visit>
void each_row(const Rows& rows, Visit visit) {
  for (std::size_t word = 0; word < rows.size(); ++word) each_bit(rows[word], word * 64, visit);
}

inline bool contains(const Rows& rows, int row) { return (rows[row >> 6] >> (row & 63) & 1) != 0; }

// A cut, with a cost for each side.
struct Cut {
  int column = 0, rank = 0;
  Cost left = 0, right = 0;
  int slot = 0;  // its index in the vector code that found it
};
using OnCut = std::function<void(const Cut&)>;

enum class Loss { kErrors, kSquared, kBrier, kOwn };

struct Data {
  Table table;
  std::vector<std::int64_t> weights;
  std::vector<int> counts;      // the training rows that each row stands for
  std::vector<double> targets;  // under kSquared
  std::vector<int> groups;  // for each column, the first one that encodes the same column of the user's table
  std::int64_t min_rows = 1, min_weight = 0;
  Loss loss = Loss::kErrors;
  std::function<double(const std::vector<int>&)> own_loss;  // of a leaf, under kOwn
  Cost cut_cost = 0, error_cost = 1;                        // of a cut, and of a unit of weight that is wrong
  double loss_cost = 1;                                     // of a unit of any other loss

  // If the columns have few values: the rows that each cut sends left, column after column.
  std::vector<Rows> left_rows;
  std::vector<int> first_cut;

  void tabulate_cuts() {
    const std::vector<int> tops = top_ranks(table);
    for (int column = 0; column < table.columns; ++column) {
      const std::size_t first = left_rows.size();
      first_cut.push_back(first);
      left_rows.resize(first + tops[column], Rows((table.rows + 63) / 64));
      for (int row = 0; row < table.rows; ++row)
        for (int rank = table.rank(row, column); rank < tops[column]; ++rank)
          left_rows[first + rank][row >> 6] |= std::uint64_t{1} << (row & 63);
    }
    first_cut.push_back(left_rows.size());
  }

  Rows all() const {
    Rows rows((table.rows + 63) / 64, ~std::uint64_t{0});
    rows.back() >>= -table.rows & 63;
    return rows;
  }

  std::pair<Rows, Rows> split(const Rows& rows, int column, int rank) const {
    Rows left = left_rows.empty() ? Rows(rows.size()) : left_rows[first_cut[column] + rank], right = rows;
    if (left_rows.empty())
      each_row(rows, [&](int row) {
        left[row >> 6] |= std::uint64_t{table.rank(row, column) <= rank} << (row & 63);
      });
    for (std::size_t word = 0; word < rows.size(); ++word) right[word] ^= left[word] &= rows[word];
    return {std::move(left), std::move(right)};
  }

  // Whether an earlier column of the same group parts these rows alike, which makes the two cuts one.
  bool is_repeat(const Rows& rows, int column, int rank) const {
    for (int earlier = groups[column]; earlier < column; ++earlier)
      if (groups[earlier] == groups[column] && can_part_alike(rows, earlier, column, rank)) return true;
    return false;
  }

  bool can_part_alike(const Rows& rows, int other, int column, int rank) const {
    std::array lowest{INT32_MAX, INT32_MAX}, highest{-1, -1};  // of `other`, on each side of the cut
    const auto are_apart = [&] { return highest[0] < lowest[1] || highest[1] < lowest[0]; };
    for (std::size_t word = 0; word < rows.size() && are_apart(); ++word)
      each_bit(rows[word], word * 64, [&](int row) {
        const int side = table.rank(row, column) > rank ? 1 : 0;
        lowest[side] = std::min(lowest[side], table.rank(row, other));
        highest[side] = std::max(highest[side], table.rank(row, other));
      });
    return are_apart();
  }

  bool limits_leaves() const { return min_rows > 1 || min_weight > 0; }

  // Whether these rows, of which there is at least one, are enough for a leaf.
  bool fill_a_leaf(const Rows& rows) const {
    if (!limits_leaves()) return true;
    std::int64_t count = 0, weight = 0;
    each_row(rows, [&](int row) { count += counts[row], weight += weights[row]; });
    return count >= min_rows && weight >= min_weight;
  }
};

// Some rows, in the order of each column.
class Sorted {
 public:
  struct Cell {
    int row, rank;
  };

  explicit Sorted(const Table& table) : rows_(table.rows), columns_(table.columns) {
    cells_.resize(static_cast<std::size_t>(rows_) * columns_);
    for (int column = 0; column < columns_; ++column) {
      std::vector<int> places(2);  // a counting sort
      for (int row = 0; row < rows_; ++row) {
        const std::size_t rank = table.rank(row, column);
        if (rank + 2 > places.size()) places.resize(rank + 2);
        ++places[rank + 1];
      }
      std::partial_sum(places.begin(), places.end(), places.begin());
      Cell* cells = cells_.data() + static_cast<std::size_t>(column) * rows_;
      for (int row = 0; row < rows_; ++row)
        cells[places[table.rank(row, column)]++] = {row, table.rank(row, column)};
    }
  }

  // `rows` must all be in `above`.
  Sorted(const Sorted& above, const Rows& rows) : columns_(above.columns_) {
    for (const std::uint64_t word : rows) rows_ += std::popcount(word);
    // One spare cell lets the loop write without a branch.
    cells_.resize(static_cast<std::size_t>(rows_) * columns_ + 1);
    Cell* next = cells_.data();
    for (int column = 0; column < columns_; ++column)
      for (const Cell cell : above.column(column)) {
        *next = cell;
        next += contains(rows, cell.row) ? 1 : 0;
      }
    assert(next == &cells_.back());
  }

  std::span<const Cell> column(int column) const {
    return {cells_.data() + static_cast<std::size_t>(column) * rows_, static_cast<std::size_t>(rows_)};
  }
  std::size_t cells() const { return cells_.size(); }

 private:
  int rows_ = 0, columns_;
  std::vector<Cell> cells_;
};

// The time and the memory that are left.
struct Resources {
  Stop stop{0};
  std::int64_t bytes = 0;

  // A step takes about a nanosecond, and callers scale their loops to that. It only times the clock's checks.
  void tick(std::size_t steps) { stop.tick(1 + std::min<std::size_t>(steps / 1000, 1000)); }
  void need(std::size_t more) const {
    if (static_cast<std::int64_t>(more) > bytes) throw std::bad_alloc();
  }
  void take(std::size_t more) {
    need(more);
    bytes -= more;
  }
};

// Memory that is taken from the resources until the end of a scope.
class ScopedMemory {
 public:
  explicit ScopedMemory(Resources& resources, std::size_t bytes = 0) : resources_(resources) { take(bytes); }
  ScopedMemory(const ScopedMemory&) = delete;
  ScopedMemory& operator=(const ScopedMemory&) = delete;
  ~ScopedMemory() { resources_.bytes += bytes_; }

  void take(std::size_t more) {
    resources_.take(more);
    bytes_ += more;
  }

 private:
  Resources& resources_;
  std::size_t bytes_ = 0;
};

}  // namespace mintree::alternatives
