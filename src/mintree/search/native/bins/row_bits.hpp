// Counts rows into the planes of a histogram (see layout.hpp), many lanes at a time.
//
// Each row has one bit for each lane, which says whether the lane counts it. A plane adds these bits up in
// counters of four bits, and empties them into its lanes before they can overflow, so the counts are exact.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bins/layout.hpp"
#include "common/lanes.hpp"

namespace mintree::bins {

template <class Lane>
class RowBits {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;
  static constexpr int kLaneBits = 8 * sizeof(Lane), kCounterBits = 4, kFields = kLaneBits / kCounterBits;
  static constexpr Lane kMostCount = (1 << kCounterBits) - 1, kOnes = static_cast<Lane>(-1) / kMostCount;

 public:
  // The vectors that one row adds to, and those that a plane needs to be emptied into.
  static int additions(const Layout& layout) { return kCounterBits * words_for(layout); }
  static std::size_t room(const Layout& layout) { return round_up(layout.vectors, kFields); }

  void load(const View& view, const Layout& layout, std::size_t planes, Stop& stop) {
    vectors_ = layout.vectors;
    words_ = words_for(layout);
    bits_.assign(view.rows.size() * words_, Vector{});
    counters_.assign(planes * additions(layout), Vector{});
    pending_.assign(planes, {});
    std::vector<Vector> later(words_);  // the column's lanes that count the row at hand
    int lane = layout.lanes;
    const auto take_lane = [&] {
      const int vector = --lane % vectors_, place = vector % kLaneBits;
      later[vector / kLaneBits][lane / vectors_] |= Lane{1}
                                                    << (place % kFields * kCounterBits + place / kFields);
    };
    const auto next_lane_counts = [&](int column, int at) {
      const Layout::Span& edge = layout.spans[(lane - 1) % vectors_ * L::kLanes + (lane - 1) / vectors_];
      return edge.column == column && edge.begin > at;
    };
    take_lane();  // the last lane counts every row
    for (int column = view.width() - 1; column >= 0; --column) {
      stop.tick(view.size() / 256);
      const auto items = view.by_rank(column);
      for (int at = view.size() - 1; at >= 0; --at) {
        while (lane && next_lane_counts(column, at)) take_lane();
        Vector* const bits = &bits_[items[at].row * words_];
        for (std::size_t word = 0; word < words_; ++word) bits[word] |= later[word];
      }
      while (lane && next_lane_counts(column, -1)) take_lane();  // the first edge counts no row
      std::ranges::fill(later, Vector{});
    }
  }

  const Vector* of(std::size_t row) const { return &bits_[row * words_]; }

  // Whether the plane must now be emptied. A removed row adds the opposite bits, and 1 is taken off later.
  bool count(std::size_t plane, std::size_t row, bool removes) {
    const Vector flip = L::all(-static_cast<Lane>(removes)), ones = L::all(kOnes);
    Vector* counter = &counters_[plane * words_ * kCounterBits];
    for (const Vector *bits = of(row), *const end = bits + words_; bits != end; ++bits) {
      const Vector flipped = *bits ^ flip;
#pragma GCC unroll 4
      for (int shift = 0; shift < kCounterBits; ++shift) *counter++ += flipped >> shift & ones;
    }
    pending_[plane].removed += removes;
    return ++pending_[plane].rows == kMostCount;
  }

  // Adds the plane's counts, times `weight`, to `sums`.
  void empty_into(std::size_t plane, Lane weight, Vector* sums) {
    const auto [rows, removed] = std::exchange(pending_[plane], {});
    if (!rows) return;
    Vector* counter = &counters_[plane * words_ * kCounterBits];
    const Vector less = L::all(removed), times = L::all(weight);
    for (const Vector* const end = sums + vectors_; sums < end;) {
      const Vector fields = std::exchange(*counter++, Vector{});
#pragma GCC unroll 16
      for (int field = 0; field < kFields; ++field)
        *sums++ += ((fields >> (field * kCounterBits) & kMostCount) - less) * times;
    }
  }

 private:
  struct Pending {
    int rows = 0, removed = 0;
  };

  static int words_for(const Layout& layout) { return (layout.vectors + kLaneBits - 1) / kLaneBits; }

  int vectors_ = 0;
  std::size_t words_ = 0;  // the vectors of one row's bits
  std::vector<Vector> bits_, counters_;
  std::vector<Pending> pending_;  // by plane
};

}  // namespace mintree::bins
