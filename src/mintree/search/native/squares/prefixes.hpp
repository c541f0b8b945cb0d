// Holds a histogram's running sums along each column, transposed so that a vector has one sum of four bins.
#pragma once

#include <vector>

#include "squares/grid.hpp"

namespace mintree::squares {

class Prefixes {
 public:
  void resize(const Layout& layout) {
    planes_ = kLanes * layout.groups;
    quads_.resize(static_cast<std::size_t>(layout.lanes) * layout.groups);
  }

  int planes() const { return planes_; }

  // By plane: the sums up to the ends of the four bins from `lane` on.
  const Quad* at(int lane) const { return &quads_[static_cast<std::size_t>(lane / kLanes) * planes_]; }
  double read(int lane, int plane) const { return at(lane)[plane][lane % kLanes]; }

  void load(const Layout& layout, int column, Histogram histogram) {
    const int first = layout.columns[column].first, end = layout.columns[column].end, planes = planes_;
    for (int group = 0; group < layout.groups; ++group) {
      const std::size_t offset = static_cast<std::size_t>(group) * layout.lanes;
      const Quad *const plus = histogram.plus + offset, *const minus = histogram.minus + offset;
      Quad* out = &quads_[static_cast<std::size_t>(first / kLanes) * planes + group * kLanes];
      Quad sum{};
      for (int lane = first; lane < end; lane += kLanes, out += planes) {
        const Quad a = plus[lane] - minus[lane], ab = a + (plus[lane + 1] - minus[lane + 1]);
        const Quad c = plus[lane + 2] - minus[lane + 2], cd = c + (plus[lane + 3] - minus[lane + 3]);
        const Quad half = sum + ab, full = half + cd;
        const auto by_plane = transposed(sum + a, half, half + c, full);
        out[0] = by_plane[0], out[1] = by_plane[1], out[2] = by_plane[2], out[3] = by_plane[3];
        sum = full;
      }
    }
  }

 private:
  int planes_ = 0;
  std::vector<Quad> quads_;
};

}  // namespace mintree::squares
