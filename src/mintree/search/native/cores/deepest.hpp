// Finds, for each direction, the stored core within a set whose lowest rank is highest: the deepest core.
//
// Any core within a rest refutes it. The deepest also refutes the most further cuts, and is often there
// before the step has worked out which rest it needs. A step's later splits have smaller large sides, so the
// cores of its earlier scans serve them too.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "cores/core_store.hpp"

namespace mintree::cores {

template <int Width>
class Deepest {
  using Rank = typename Directions<Width>::Rank;
  using Lanes = typename Directions<Width>::Lanes;
  using Found = typename CoreStore<Width>::Found;
  static constexpr int kEnough = 500;      // cores for one scan; more spare few steps, and take as long
  static constexpr int kBatchCores = 256;  // so that their numbers fit the smallest type of rank

 public:
  explicit Deepest(int stride) : depths_(stride), cores_(stride) {}

  // Looks at the newest cores above `floor`. Returns whether the store has no others.
  bool scan(const CoreStore<Width>& store, const Rank* floor, std::size_t* scratch) {
    const int stride = depths_.size();
    int count = 0, seen = 0;
    store.each_candidate(floor, scratch, [&](const Found& core) {
      // The boxes are scattered in memory, so their loads should overlap.
      for (int at = 0; at < stride; at += kLineBytes / sizeof(Rank)) __builtin_prefetch(core.box + at);
      batch_[count++] = core;
      if (count == kBatchCores) compare(std::exchange(count, 0), floor);
      return ++seen >= kEnough;
    });
    compare(count, floor);
    return seen < kEnough;
  }

  void clear() { std::ranges::fill(depths_, 0); }

  Rank depth(int direction) const { return depths_[direction]; }
  // For a depth above 0. The store may since have put another core in its place.
  const Found& core(int direction) const { return cores_[direction]; }

 private:
  [[gnu::noinline]] void compare(int count, const Rank* floor) {
    const int stride = depths_.size();
    int kept = 0;
    for (int i = 0; i < count; ++i) {
      typename Lanes::Vector below{};
      for (int at = 0; at < stride; at += Lanes::kLanes)
        below |= Lanes::load(batch_[i].box + at) < Lanes::load(floor + at);
      batch_[kept] = batch_[i];
      kept += !Lanes::mask(below);  // without a branch, which would be mispredicted
    }
    for (int at = 0; at < stride; at += Lanes::kLanes) {
      const auto before = Lanes::load(&depths_[at]);
      typename Lanes::Vector depths = before, numbers{}, number{};
      for (int i = 0; i < kept; ++i, number += 1) {
        const auto here = Lanes::load(batch_[i].box + at);
        numbers = depths < here ? number : numbers;
        depths = Lanes::max(depths, here);
      }
      Lanes::store(&depths_[at], depths);
      for (unsigned lanes = Lanes::mask(before < depths); lanes; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        __builtin_prefetch((cores_[at + lane] = batch_[numbers[lane]]).core);
      }
    }
  }

  std::vector<Rank> depths_;
  std::vector<Found> cores_;
  std::array<Found, kBatchCores> batch_;
};

}  // namespace mintree::cores
