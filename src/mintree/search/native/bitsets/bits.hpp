// Sets of rows as words of bits, and what they weigh.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "common/problem.hpp"
#include "common/simd.hpp"

namespace mintree::bitsets {

using Bits = std::vector<Word>;

// One side of a cut: twice the cut's number for the left, and one more for the right.
using Literal = int;
using Path = std::span<const Literal>;
constexpr int cut_of(Literal literal) { return literal >> 1; }
constexpr Word flip_of(Literal literal) { return -static_cast<Word>(literal & 1); }

inline void add_bit(Word* bits, unsigned row) { bits[row / kWordBits] |= Word{1} << (row % kWordBits); }

inline void each_bit(Word word, int index, auto&& visit) {
  for (; word; word &= word - 1) visit(index * kWordBits + std::countr_zero(word));
}

// The bits of `word` that `mask` picks, moved together.
inline Word extract(Word word, Word mask) {
#ifdef __BMI2__
  return _pext_u64(word, mask);
#else
  Word packed = 0;
  for (int at = 0; mask; mask &= mask - 1, ++at) packed |= (word >> std::countr_zero(mask) & 1) << at;
  return packed;
#endif
}

// Weighs sets by counting bits. Each word's rows are rounded up to one of two weights, which changes little,
// as rows are sorted by class and weight. It never weighs too lightly, and its sums can be subtracted.
// It counts in weights, not costs, which leaves room for the rounding.
class Weigher {
 public:
  void reset(std::span<const Cost> costs) {
    tiers_.clear();
    unit_ = costs.empty() ? 0 : costs[0];
    if (std::ranges::all_of(costs, [&](Cost cost) { return cost == unit_; })) return;
    for (std::size_t first = 0; first < costs.size(); first += kWordBits) {
      const auto word = costs.subspan(first, std::min<std::size_t>(kWordBits, costs.size() - first));
      const auto [least, most] = std::ranges::minmax(word);
      Tier tier;
      for (std::size_t row = 0; row < word.size(); ++row) {
        if (2 * word[row] > least + most) {
          add_bit(&tier.heavy, row);
        } else {
          tier.light = std::max(tier.light, word[row]);
        }
      }
      tier.extra = most - tier.light;
      tiers_.push_back(tier);
    }
  }

  // `word(i)` is the set's word number `index(i)`.
  Cost weigh(int words, auto&& word, auto&& index) const {
    Cost sum = 0;
    if (tiers_.empty()) {
      for (int i = 0; i < words; ++i) sum += std::popcount(word(i));
      return sum * unit_;
    }
    for (int i = 0; i < words; ++i) {
      const Tier& tier = tiers_[index(i)];
      sum += std::popcount(word(i)) * tier.light + std::popcount(word(i) & tier.heavy) * tier.extra;
    }
    return sum;
  }

  Cost weigh(int words, auto&& word) const {
    return weigh(words, word, [](int i) { return i; });
  }

  // Of a set that is known to have `rows` rows.
  Cost weigh_counted(int rows, int words, auto&& word) const {
    return tiers_.empty() ? rows * unit_ : weigh(words, word);
  }

 private:
  struct Tier {
    Cost light = 0, extra = 0;
    Word heavy = 0;
  };

  Cost unit_ = 0;
  std::vector<Tier> tiers_;
};

}  // namespace mintree::bitsets
