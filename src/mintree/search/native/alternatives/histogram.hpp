// Histograms that count trees by their cost, with arithmetic that cannot overflow.
#pragma once

#include "alternatives/data.hpp"

namespace mintree::alternatives {

// A count stops at kMostTrees instead of overflowing, so it always stays a lower bound.
using Count = __uint128_t;
inline constexpr Count kMostTrees = ~Count{0};

inline Count plus(Count a, Count b) { return a + b < a ? kMostTrees : a + b; }
inline Count times(Count a, Count b) {
  Count product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kMostTrees : product;
}

struct Bar {
  Cost cost = -1;
  Count trees = 0;
};
using Histogram = std::vector<Bar>;  // by rising cost, and without empty bars

// Collects a histogram in any order, in a hash table.
class Tally {
 public:
  explicit Tally(const Resources& resources) : resources_(&resources) {}

  void add(Cost cost, Count trees) {
    assert(cost >= 0 && trees > 0);
    int& slot = slot_of(cost);
    if (slot != 0) {
      bars_[slot - 1].trees = plus(bars_[slot - 1].trees, trees);
      return;
    }
    bars_.push_back({cost, trees});
    slot = bars_.size();
    if (2 * bars_.size() < slots_.size()) return;
    resources_->need(2 * slots_.size() * sizeof(Bar));
    slots_.assign(2 * slots_.size(), 0);
    for (std::size_t bar = 0; bar < bars_.size(); ++bar) slot_of(bars_[bar].cost) = bar + 1;
  }

  // Leaves the tally empty.
  void move_to(Histogram& histogram) {
    histogram.assign(bars_.begin(), bars_.end());
    std::ranges::sort(histogram, {}, &Bar::cost);
    bars_.clear();
    slots_.assign(kFirstSlots, 0);
  }

 private:
  static constexpr int kFirstSlots = 64;

  int& slot_of(Cost cost) {
    std::size_t at = static_cast<std::uint64_t>(cost) * kGoldenRatio >> 32;
    for (;; ++at)
      if (int& slot = slots_[at & (slots_.size() - 1)]; slot == 0 || bars_[slot - 1].cost == cost)
        return slot;
  }

  const Resources* resources_;
  Histogram bars_;
  std::vector<int> slots_ = std::vector<int>(kFirstSlots);  // one more than a bar's position, or 0
};

}  // namespace mintree::alternatives
