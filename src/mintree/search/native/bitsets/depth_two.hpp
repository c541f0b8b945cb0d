// Solves two levels from a set's pairs: the errors of a leaf and of the best single cut on each side of every
// cut. The weights are the packing's rounded ones, and the least leaf is ignored.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "bitsets/pairs.hpp"

namespace mintree::bitsets {

class DepthTwo {
 public:
  // The trees of two levels, by the cuts below the root's left side and below its right side.
  static constexpr int kShapes = 4;
  static constexpr int left_cuts(int shape) { return shape == 1 || shape == 3; }
  static constexpr int right_cuts(int shape) { return shape >= 2; }

  // Of the set that `pairs` holds or, given `whole`, of the rest of that one's.
  void take(const Packed& packed, const Pairs& pairs, const Pairs* whole) {
    stride_ = packed.stride, cuts_ = packed.cuts;
    errors_.reserve(sizeof(int) * 4 * stride_);
    totals_.clear();
    for (int label = 0; label < std::max(packed.classes, 2); ++label)
      totals_.push_back(whole ? whole->total(label) - pairs.total(label) : pairs.total(label));
    if (packed.is_wide) {
      whole ? scan<std::int32_t, true>(packed, pairs, *whole)
            : scan<std::int32_t, false>(packed, pairs, pairs);
    } else {
      whole ? scan<std::int16_t, true>(packed, pairs, *whole)
            : scan<std::int16_t, false>(packed, pairs, pairs);
    }
  }

  int leaf_errors() const { return std::reduce(totals_.begin(), totals_.end()) - std::ranges::max(totals_); }
  int errors(Literal side, int cuts) const { return line(side & 1, cuts)[cut_of(side)]; }
  int total(int label) const { return totals_[label]; }
  int fewest(int shape) const { return fewest_[shape]; }

  int best_root(int shape) const {
    const int *const left = line(0, left_cuts(shape)), *const right = line(1, right_cuts(shape));
    int cut = 0;
    while (cut < cuts_ - 1 && left[cut] + right[cut] != fewest_[shape]) ++cut;
    return cut;
  }

 private:
  int* line(int side, int cuts) const { return errors_.as<int>() + (2 * side + cuts) * stride_; }

  template <class Lane, bool Rest>
  struct Source {
    const Lane *own, *whole;

    auto load(std::size_t at) const {
      using S = Simd<Lane>;
      return Rest ? S::load(whole + at) - S::load(own + at) : S::load(own + at);
    }
  };

  template <class Lane, bool Rest>
  [[gnu::noinline]] void scan(const Packed& packed, const Pairs& pairs, const Pairs& whole) {
    using S = Simd<Lane>;
    const Source<Lane, Rest> source{pairs.sums<Lane>(), whole.sums<Lane>()};
    margins_.reserve(sizeof(Lane) * Pairs::matrices(packed) * stride_);
    for (int matrix = 0; matrix < Pairs::matrices(packed); ++matrix)
      for (std::size_t cut = 0; cut < static_cast<std::size_t>(cuts_); cut += S::kLanes)
        S::store(margins_.as<Lane>() + matrix * stride_ + cut,
                 source.load(matrix * cells_for(packed) + cuts_ * stride_ + cut));
    for (int first = 0; first < cuts_; first += S::kLanes)
      packed.classes <= 2 ? scan_two(source, first) : scan_many(source, first, cells_for(packed));
    using Ints = Simd<int>;
    for (int shape = 0; shape < kShapes; ++shape) {
      const int *const left = line(0, left_cuts(shape)), *const right = line(1, right_cuts(shape));
      Ints::Vector least = Ints::all(std::numeric_limits<int>::max());
      int cut = 0;
      for (; cut + Ints::kLanes <= cuts_; cut += Ints::kLanes)
        least = Ints::min(least, Ints::load(left + cut) + Ints::load(right + cut));
      int fewest = least[0];
      for (int lane = 1; lane < Ints::kLanes; ++lane) fewest = std::min(fewest, least[lane]);
      for (; cut < cuts_; ++cut) fewest = std::min(fewest, left[cut] + right[cut]);
      fewest_[shape] = fewest;
    }
  }

  template <class Lane>
  void write(int side, int cuts, int first, typename Simd<Lane>::Vector errors) {
    Lane lanes[Simd<Lane>::kLanes];
    Simd<Lane>::store(lanes, errors);
#pragma GCC unroll 2
    for (int lane = 0; lane < Simd<Lane>::kLanes; lane += Simd<int>::kLanes)
      Simd<int>::store(line(side, cuts) + first + lane, widen<int>(lanes + lane));
  }

  // A cut that sends `lead` more of the first class than of the second to a leaf of the first class gets
  // that much less wrong than a lone leaf of the second class. So only the extremes of the lead matter.
  template <class Lane, bool Rest>
  void scan_two(Source<Lane, Rest> source, int first) {
    using S = Simd<Lane>;
    using Vector = typename S::Vector;
    const Lane* const margins = margins_.as<Lane>();
    Vector high[2] = {}, low[2] = {};
    std::size_t at = first;
    const std::size_t stride = stride_;
#pragma GCC unroll 4
    for (int cut = 0, cuts = cuts_; cut < cuts; ++cut, at += stride) {
      const Vector left = source.load(at), right = margins[cut] - left;
      high[0] = S::max(high[0], left), low[0] = S::min(low[0], left);
      high[1] = S::max(high[1], right), low[1] = S::min(low[1], right);
    }
    Vector ones = source.load(at + stride), others = ones - S::load(margins + first);
#pragma GCC unroll 2
    for (int side = 0; side < 2; ++side) {
      write<Lane>(side, 0, first, S::min(ones, others));
      write<Lane>(side, 1, first, S::min(ones - high[side], others + low[side]));
      ones = S::all(totals_[0]) - ones, others = S::all(totals_[1]) - others;
    }
  }

  template <class Lane, bool Rest>
  void scan_many(Source<Lane, Rest> source, int first, std::size_t cells) {
    using S = Simd<Lane>;
    using Vector = typename S::Vector;
    constexpr int kBlock = 16;
    const std::size_t stride = stride_;
    Vector right[2] = {}, all[2] = {}, leaf[2] = {};  // weights that are right, by side
    for (int start = 0; start < cuts_; start += kBlock) {
      const int count = std::min(kBlock, cuts_ - start);
      Vector most[kBlock][4];  // the heaviest class in each of the four leaves
      bool is_first = true;
      for (std::size_t label = 0; label < totals_.size(); ++label) {
        if (!totals_[label] && !(is_first && label + 1 == totals_.size())) continue;
        const Lane* const margins = margins_.as<Lane>() + label * stride;
        const Vector sides[] = {S::load(margins + first), S::all(totals_[label]) - sides[0]};
        for (int side = 0; side < 2 && start == 0; ++side)
          all[side] += sides[side], leaf[side] = S::max(leaf[side], sides[side]);
        std::size_t at = label * cells + start * stride + first;
        for (int cut = 0; cut < count; ++cut, at += stride) {
          const Vector both = source.load(at), second = margins[start + cut] - both;
          const Vector leaves[] = {both, sides[0] - both, second, sides[1] - second};
#pragma GCC unroll 4
          for (int i = 0; i < 4; ++i) most[cut][i] = is_first ? leaves[i] : S::max(most[cut][i], leaves[i]);
        }
        is_first = false;
      }
      for (int cut = 0; cut < count; ++cut) {
        right[0] = S::max(right[0], most[cut][0] + most[cut][1]);
        right[1] = S::max(right[1], most[cut][2] + most[cut][3]);
      }
    }
    for (int side = 0; side < 2; ++side) {
      write<Lane>(side, 0, first, all[side] - leaf[side]);
      write<Lane>(side, 1, first, all[side] - right[side]);
    }
  }

  std::size_t stride_ = 0;
  int cuts_ = 0, fewest_[kShapes] = {};
  Buffer errors_, margins_;
  std::vector<int> totals_;
};

}  // namespace mintree::bitsets
