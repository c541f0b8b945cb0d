// Each column's rows by rank, laid out to be read a vector at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "bins/row_batch.hpp"

namespace mintree::bins {

template <class Lane>
class SortedColumns {
 public:
  struct Sorted {
    const Lane* tags;  // twice the class, plus the side of the grid's cut
    const Lane* weights;
    const Lane* cuttable;  // all ones if the next row has another rank
  };

  // All rows start on the right.
  void load(const View& view, std::span<const typename RowBatch<Lane>::Row> facts, Stop& stop) {
    rows_ = view.rows.size();
    width_ = view.width();
    stride_ = round_up(rows_ + Lanes<Lane>::kLanes, kWordBits);
    for (auto* lanes : {&tags_, &weights_, &cuttable_}) lanes->resize(stride_ * width_);
    positions_.resize(rows_ * width_);
    for (int column = 0; column < width_; ++column) {
      stop.tick(view.size() / 256);
      const auto items = view.by_rank(column);
      Lane *const tags = &tags_[column * stride_], *const weights = &weights_[column * stride_];
      Lane *const cuttable = &cuttable_[column * stride_], *const positions = &positions_[column * rows_];
      for (std::size_t at = 0; at < items.size(); ++at) {
        const int row = items[at].row;
        tags[at] = 2 * facts[row].label + kRight;
        weights[at] = facts[row].weight;
        cuttable[at] = -static_cast<Lane>(items[at].rank != items[std::min(at + 1, items.size() - 1)].rank);
        positions[row] = at;
      }
    }
  }

  std::size_t stride() const { return stride_; }  // the lanes of a column, with room to read past its end
  std::size_t size() const { return tags_.size(); }
  const Lane* positions(int column) const { return &positions_[column * rows_]; }  // by row

  Sorted operator[](int column) const {
    return {&tags_[column * stride_], &weights_[column * stride_], &cuttable_[column * stride_]};
  }

  void switch_sides(std::span<const Move> moves, Stop& stop) {
    for (int column = 0; column < width_; ++column) {
      stop.tick(static_cast<int>(moves.size() / 256));
      Lane* const tags = &tags_[column * stride_];
      const Lane* const of_row = positions(column);
      for (const Move& move : moves) tags[of_row[move.row]] ^= 1;
    }
  }

 private:
  std::size_t rows_ = 0, stride_ = 0;
  int width_ = 0;
  std::vector<Lane> tags_, weights_, cuttable_, positions_;
};

}  // namespace mintree::bins
