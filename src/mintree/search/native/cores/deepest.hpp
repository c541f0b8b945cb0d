// Finds, for each direction, the stored core within a set whose lowest rank is highest: the deepest core.
//
// Any core within a rest refutes it. The deepest also refutes the most further cuts, and is often there
// before the step has worked out which rest it needs.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "cores/core_store.hpp"

namespace mintree::cores {

template <int Width>
class Deepest {
  using Rank = typename Directions<Width>::Rank;
  using Lanes = typename Directions<Width>::Lanes;
  using Found = typename CoreStore<Width>::Found;
  static constexpr std::size_t kMostCores = 256;  // so that their numbers fit the smallest type of rank
  static constexpr int kLineBytes = 64;

 public:
  explicit Deepest(int stride) : depths_(stride), numbers_(stride) {}

  // Looks at `enough` cores above `floor`, or a few more. Returns whether the store has no others.
  bool scan(const CoreStore<Width>& store, const Rank* floor, std::size_t enough, std::size_t* scratch) {
    const int stride = depths_.size();
    std::size_t count = 0;
    store.each_candidate(floor, scratch, [&](const Found& core) {
      // The boxes are scattered in memory, so their loads should overlap.
      for (int at = 0; at < stride; at += kLineBytes / sizeof(Rank)) __builtin_prefetch(core.box + at);
      if (count < kMostCores) cores_[count++] = core;
      return count >= enough;
    });
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      typename Lanes::Vector below{};
      for (int at = 0; at < stride; at += Lanes::kLanes)
        below |= Lanes::load(cores_[i].box + at) < Lanes::load(floor + at);
      cores_[kept] = cores_[i];
      kept += !Lanes::mask(below);  // without a branch, which would be mispredicted
    }
    for (int at = 0; at < stride; at += Lanes::kLanes) {
      typename Lanes::Vector depths{}, numbers{}, number{};
      for (std::size_t i = 0; i < kept; ++i, number += 1) {
        const auto here = Lanes::load(cores_[i].box + at);
        numbers = depths < here ? number : numbers;
        depths = Lanes::max(depths, here);
      }
      Lanes::store(depths_.data() + at, depths);
      Lanes::store(numbers_.data() + at, numbers);
    }
    return count < enough;
  }

  void clear() { std::ranges::fill(depths_, 0); }

  Rank depth(int direction) const { return depths_[direction]; }
  // For a depth above 0. The store may since have put another core in its place.
  const Found& core(int direction) const { return cores_[numbers_[direction]]; }

 private:
  std::vector<Rank> depths_, numbers_;
  std::array<Found, kMostCores> cores_;
};

}  // namespace mintree::cores
