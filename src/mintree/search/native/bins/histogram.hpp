// Gathers rows at one addition for each column, and adds them to a slab in one pass.
//
// A slab describes a set of rows. It has a plane for each class, whose lanes hold the class's weight before
// each edge. Under a least leaf, one more plane holds the counts. Sums wrap around, so rows can be taken out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bins/lanes.hpp"
#include "bins/layout.hpp"

namespace mintree::bins {

template <class Lane>
class Histogram {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;

 public:
  struct Row {
    Lane label, weight, count;
  };
  std::vector<Row> rows;

  // Weights lose their lowest `shift` bits.
  void load(const View& view, const Layout& layout, int shift, bool counted) {
    layout_ = &layout;
    width_ = view.width();
    count_plane_ = counted ? view.classes() : 0;
    rows.clear();
    for (const View::Row& row : view.rows)
      rows.push_back({static_cast<Lane>(row.label), static_cast<Lane>(row.weight >> shift),
                      static_cast<Lane>(row.count)});
    planes_.assign(view.classes() + counted, {});
    sums_.assign(planes_.size() * layout.vectors, Vector{});
    touched_.clear();
  }

  void add(int row, bool remove = false) {
    const auto [label, weight, count] = rows[row];
    const std::uint32_t* const slots = &layout_->slots[row * width_];
    add_to(label, slots, remove ? -weight : weight);
    if (count_plane_) add_to(count_plane_, slots, remove ? -count : count);
  }

  // Adds all that was gathered since `clear`.
  void pour(Vector* slab) {
    const std::size_t vectors = layout_->vectors;
    for (const int plane : touched_) {
      Vector* const sums = &sums_[plane * vectors];
      // The running sum starts anew at each column.
      if (const Lane unsettled = std::exchange(planes_[plane].unsettled, 0))
        for (const std::uint32_t first : layout_->firsts) L::scalars(sums)[first] -= unsettled;
      Vector totals{};
#pragma GCC unroll 4
      for (std::size_t i = 0; i < vectors; ++i) totals += sums[i];
      Vector running = L::running_sum(totals) - totals;
      Vector* const to = slab + plane * vectors;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < vectors; ++i) to[i] += running += sums[i];
    }
  }

  void clear() {
    for (const int plane : touched_) {
      std::fill_n(&sums_[static_cast<std::size_t>(plane) * layout_->vectors], layout_->vectors, Vector{});
      planes_[plane] = {};
    }
    touched_.clear();
  }

 private:
  struct Plane {
    Lane unsettled = 0;
    bool touched = false;
  };

  void add_to(std::size_t plane, const std::uint32_t* slots, Lane amount) {
    if (!planes_[plane].touched) {
      planes_[plane].touched = true;
      touched_.push_back(static_cast<int>(plane));
    }
    planes_[plane].unsettled += amount;
    Lane* const sums = L::scalars(&sums_[plane * layout_->vectors]);
#pragma GCC unroll 4
    for (std::size_t column = 0, width = width_; column < width; ++column) sums[slots[column]] += amount;
  }

  const Layout* layout_ = nullptr;
  std::size_t width_ = 0, count_plane_ = 0;
  std::vector<Vector> sums_;
  std::vector<Plane> planes_;
  std::vector<int> touched_;
};

}  // namespace mintree::bins
