// Scores all one-cut trees at once, on both sides of a root cut that rows cross one by one.
//
// Each candidate cut has a lane, and each row a line that holds what it adds to every lane. Moving a row
// across the root is then one vector addition, and the best stump is a minimum over the lanes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "common/simd.hpp"
#include "errors/data.hpp"

namespace mintree::errors {

// Which cuts get a lane: first the binary columns, then each ordered column's. A cut inside a run of one
// class gets none, since on every subset one of the run's two ends does as well.
struct Layout {
  std::vector<int> widths;      // lanes of each ordered column
  std::vector<int> first_left;  // ordered columns x rows of the table: the first lane that sends the row left
  std::size_t lanes = 0;

  void fit(const Data& data, const View& view) {
    widths.clear();
    first_left.resize(data.ordered.size() * data.table.rows);
    lanes = data.binary.size() + 1;  // one more sends every row right, and so stands for a leaf
    for (std::size_t ordered = 0; ordered < data.ordered.size(); ++ordered) {
      widths.push_back(fit_column(data, view.by_rank(ordered), &first_left[ordered * data.table.rows]));
      lanes += widths.back();
    }
  }

 private:
  static int fit_column(const Data& data, std::span<const View::Item> items, int* first) {
    constexpr int kMixed = -1;
    int width = 0, previous = kMixed;
    for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
      int label = data.table.labels[items[begin].row];
      for (++end; end < items.size() && items[end].rank == items[begin].rank; ++end)
        label = data.table.labels[items[end].row] == label ? label : kMixed;
      width += (begin > 0) & ((label == kMixed) | (label != previous));
      previous = label;
      for (std::size_t i = begin; i < end; ++i) first[items[i].row] = width;
    }
    return width;
  }
};

struct Sides {
  int left, right;
};

// `Lane` must hold the view's weight. With two classes, a lane counts the rows that its cut gets right if it
// says the first class on the left. With more, each class has a plane of lanes that count its rows on the
// left.
template <class Lane>
class Stumps {
  using L = Simd<Lane>;
  using Vector = decltype(L::all(0));

 public:
  // Leaves no row on the root's left.
  void load(const Data& data, const View& view, const Layout& layout) {
    view_ = &view;
    stride_ = round_up(layout.lanes, L::kLanes);
    planes_.resize(view.classes.size() == 2 ? 1 : view.classes.size());
    plane_of_.resize(data.table.classes);
    for (std::size_t i = 0; i < view.classes.size(); ++i) plane_of_[view.classes[i]] = i % planes_.size();
    sums_.resize(planes_.size() * stride_);
    nothing_.assign(stride_, 0);
    write_lines(data, view, layout);
    clear();
    for (const int row : view.rows) move_left(row, data.table.labels[row]);
    flush();
    totals_ = sums_;
    clear();
  }

  void clear() {
    std::fill(sums_.begin(), sums_.end(), 0);
    for (Plane& plane : planes_) plane.waiting = 0;
  }

  void move_left(int row, int label) {
    const std::size_t index = plane_of_[label];
    Plane& plane = planes_[index];
    plane.lines[plane.waiting++] = line_of_[row];
    if (plane.waiting == kBatch) add_waiting(index);
  }

  // The errors of the best stump on each side, given the weight of each class on the left.
  Sides errors(const std::vector<int>& left, int left_weight) {
    flush();
    return planes_.size() == 1 ? two_class_errors(left_weight) : many_class_errors(left, left_weight);
  }

 private:
  static constexpr int kBatch = 4;  // lines added in one pass over the sums
  struct Plane {
    std::array<const Lane*, kBatch> lines{};
    int waiting = 0;
  };

  // Each part of a line is written in whole vectors; the next part overwrites what overshoots.
  void write_lines(const Data& data, const View& view, const Layout& layout) {
    const std::size_t needed = (view.size() + 1) * stride_ + 2 * L::kLanes;
    if (storage_.size() < needed) {
      storage_ = std::vector<Lane>();  // freed first, so that both never exist at once
      storage_.resize(needed);
    }
    step_.assign(view.size(), 0);
    step_.resize(2 * view.size() + L::kLanes, static_cast<Lane>(-1));
    line_of_.resize(data.table.rows);
    Lane* line = storage_.data();
    while (reinterpret_cast<std::uintptr_t>(line) % kVectorBytes) ++line;
    for (const int row : view.rows) {
      write_line(data, layout, row, line);
      line_of_[row] = line;
      line += stride_;
    }
  }

  void write_line(const Data& data, const Layout& layout, int row, Lane* to) const {
    const bool counts_right = planes_.size() == 1 && data.table.labels[row] != view_->classes[0];
    const Vector flip = L::all(-static_cast<int>(counts_right)), weight = L::all(data.weights[row]);
    const std::int8_t* const mask = data.binary_left.data() + row * data.binary_stride;
    const std::size_t binary = data.binary.size();
    for (std::size_t i = 0; i < binary; i += L::kLanes)
      L::store(to + i, (L::load_mask(mask + i) ^ flip) & weight);
    to += binary;
    const Lane* const rise = step_.data() + view_->size();
    const int* first_left = layout.first_left.data();
    const std::size_t rows = data.table.rows;
    for (const std::size_t width : layout.widths) {
      const Lane* const step = rise - first_left[row];
      for (std::size_t i = 0; i < width; i += L::kLanes)
        L::store(to + i, (L::load(step + i) ^ flip) & weight);
      to += width;
      first_left += rows;
    }
    L::store(to, flip & weight);
  }

  void add_waiting(std::size_t index) {
    const auto [a, b, c, d] = planes_[index].lines;
    Lane* const sums = &sums_[index * stride_];
    for (std::size_t i = 0, end = stride_; i < end; i += L::kLanes)
      L::store(sums + i,
               L::load(sums + i) + L::load(a + i) + L::load(b + i) + L::load(c + i) + L::load(d + i));
    planes_[index].waiting = 0;
  }

  void flush() {
    for (std::size_t index = 0; index < planes_.size(); ++index)
      if (Plane& plane = planes_[index]; plane.waiting) {
        for (int i = 1; i < kBatch; ++i)
          plane.lines[i] = i < plane.waiting ? plane.lines[i] : nothing_.data();
        add_waiting(index);
      }
  }

  // The rows that a cut gets right are the errors of the same cut with its classes swapped.
  Sides two_class_errors(int left_weight) const {
    Vector left_least = L::all(-1), right_least = left_least, left_most{}, right_most{};
    for (std::size_t i = 0; i < stride_; i += L::kLanes) {
      const Vector left = L::load(&sums_[i]), right = L::load(&totals_[i]) - left;
      left_least = L::min(left_least, left);
      left_most = L::max(left_most, left);
      right_least = L::min(right_least, right);
      right_most = L::max(right_most, right);
    }
    return {L::least(L::min(left_least, L::all(left_weight) - left_most)),
            L::least(L::min(right_least, L::all(view_->weight - left_weight) - right_most))};
  }

  Sides many_class_errors(const std::vector<int>& left, int left_weight) const {
    Vector left_most{}, right_most{};
    for (std::size_t i = 0; i < stride_; i += L::kLanes) {
      Vector left_left{}, left_right{}, right_left{}, right_right{};  // the largest class of each leaf
      std::size_t at = i;
      for (const int label : view_->classes) {
        const Vector first = L::load(&sums_[at]), third = L::load(&totals_[at]) - first;
        left_left = L::max(left_left, first);
        left_right = L::max(left_right, L::all(left[label]) - first);
        right_left = L::max(right_left, third);
        right_right = L::max(right_right, L::all(view_->counts[label] - left[label]) - third);
        at += stride_;
      }
      left_most = L::max(left_most, left_left + left_right);
      right_most = L::max(right_most, right_left + right_right);
    }
    return {L::least(L::all(left_weight) - left_most),
            L::least(L::all(view_->weight - left_weight) - right_most)};
  }

  const View* view_ = nullptr;
  std::size_t stride_ = 0;
  std::vector<Plane> planes_;
  std::vector<std::size_t> plane_of_;
  std::vector<const Lane*> line_of_;
  std::vector<Lane> storage_, sums_, totals_, nothing_;
  std::vector<Lane> step_;  // zeros, then ones: any window of it is an ordered column's part of a line
};

}  // namespace mintree::errors
