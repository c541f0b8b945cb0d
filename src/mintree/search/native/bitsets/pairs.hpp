// For each pair of cuts and each class, the weight of the rows of a set that both send left.
// Two classes share one matrix, the second with negative weights. The sums move from one set to the next by
// adding and removing rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bitsets/adder.hpp"

namespace mintree::bitsets {

class Pairs {
 public:
  static int matrices(const Packed& packed) { return packed.classes <= 2 ? 1 : packed.classes; }
  static std::size_t bytes_for(const Packed& packed) {
    return matrices(packed) * cells_for(packed) * (packed.is_wide ? 4 : 2);
  }

  std::size_t bytes() const { return sums_.bytes(); }
  int total(int label) const { return totals_[label]; }

  template <class Lane>
  const Lane* sums() const {
    return sums_.as<Lane>();
  }

  void hold(const Packed& packed, const Bits& set, Stop& stop) { move(packed, set, true, stop); }

  // Takes `part` or the rest of `whole`, whichever is the least work, and tells whether it took the rest.
  bool hold_either(const Packed& packed, const Bits& part, const Bits& whole, Stop& stop) {
    const bool is_kept = version_ == packed.version;
    int work[4] = {0, 0, is_kept ? 0 : packed.rows, is_kept ? 0 : packed.rows};
    rest_.resize(packed.words);
    for (int i = 0; i < packed.words; ++i) {
      rest_[i] = whole[i] & ~part[i];
      work[0] += std::popcount(part[i]);
      work[1] += std::popcount(rest_[i]);
      if (!is_kept) continue;
      work[2] += std::popcount(part[i] ^ held_[i]);
      work[3] += std::popcount(rest_[i] ^ held_[i]);
    }
    const auto way = std::ranges::min_element(work) - work;
    move(packed, way % 2 ? rest_ : part, way < 2, stop);
    return way % 2;
  }

  // From a part of the set of `whole` to the rest.
  void complement(const Packed& packed, const Pairs& whole) {
    packed.is_wide ? subtract_from<std::int32_t>(packed, whole) : subtract_from<std::int16_t>(packed, whole);
    for (int i = 0; i < packed.words; ++i) held_[i] ^= whole.held_[i];
    for (std::size_t label = 0; label < totals_.size(); ++label)
      totals_[label] = whole.totals_[label] - totals_[label];
  }

  // Of each cut, on one side of another. `errors` starts as zeros.
  void stump_errors(const Packed& packed, Literal side, std::vector<int>& errors) const {
    const auto at = [&](int matrix, int line, int cut) -> Cost {
      const std::size_t cell = matrix * cells_for(packed) + std::size_t{1} * line * packed.stride + cut;
      return packed.is_wide ? sums<std::int32_t>()[cell] : sums<std::int16_t>()[cell];
    };
    const auto on_side = [&](Cost left, Cost all) { return side & 1 ? all - left : left; };
    const int root = cut_of(side), all = packed.cuts;
    for (int cut = 0; cut < packed.cuts; ++cut) {
      if (packed.classes <= 2) {
        const Cost ones = on_side(at(0, all + 1, root), totals_[0]);
        const Cost others = ones - on_side(at(0, all, root), totals_[0] - totals_[1]);
        const Cost lead = on_side(at(0, root, cut), at(0, all, cut));
        errors[cut] = static_cast<int>(std::min({ones, others, ones - lead, others + lead}));
        continue;
      }
      Cost total = 0, most[2] = {};
      for (int label = 0; label < packed.classes; ++label) {
        const Cost both = on_side(at(label, all, root), totals_[label]);
        const Cost left = on_side(at(label, root, cut), at(label, all, cut));
        total += both, most[0] = std::max(most[0], left), most[1] = std::max(most[1], both - left);
      }
      errors[cut] = static_cast<int>(total - most[0] - most[1]);
    }
  }

 private:
  template <class Lane>
  void subtract_from(const Packed& packed, const Pairs& whole) {
    using S = Simd<Lane>;
    Lane* const own = sums_.as<Lane>();
    const Lane* const all = whole.sums<Lane>();
    const int cuts = packed.cuts;
    const std::size_t stride = packed.stride;
    for (std::size_t line = 0, end = matrices(packed) * cells_for(packed); line < end; line += stride)
      for (std::size_t at = line; at < line + cuts; at += S::kLanes)
        S::store(own + at, S::load(all + at) - S::load(own + at));
  }

  void move(const Packed& packed, const Bits& set, bool from_nothing, Stop& stop) {
    version_ = 0;  // in case the search stops halfway
    if (from_nothing) {
      sums_.reserve(bytes_for(packed));
      held_.assign(packed.words, 0);
      totals_.assign(std::max(packed.classes, 2), 0);
    }
    changes_.resize(std::max<std::size_t>(changes_.size(), packed.rows));
    Change* end = changes_.data();
    for (int i = 0; i < packed.words; ++i)
      each_bit(set[i] ^ held_[i], i, [&, added = set[i]](int row) {
        const int weight = added >> (row % kWordBits) & 1 ? packed.rounded[row] : -packed.rounded[row];
        totals_[packed.labels[row]] += weight;
        *end++ = {row, packed.classes == 2 && packed.labels[row] ? -weight : weight};
      });
    held_ = set;
    const Change* first = changes_.data();
    for (int matrix = 0; matrix < matrices(packed); ++matrix) {
      const Change* last = packed.classes <= 2 ? end : first;
      while (last < end && packed.labels[last->row] == matrix) ++last;
      const std::size_t start = matrix * cells_for(packed);
      if (packed.is_wide) {
        adder_.add(packed, {first, last}, from_nothing, sums_.as<std::int32_t>() + start, stop);
      } else {
        adder_.add(packed, {first, last}, from_nothing, sums_.as<std::int16_t>() + start, stop);
      }
      first = last;
    }
    version_ = packed.version;
  }

  Buffer sums_;
  Adder adder_;
  Bits held_, rest_;
  std::vector<int> totals_;
  std::vector<Change> changes_;
  std::uint64_t version_ = 0;
};

}  // namespace mintree::bitsets
