// The rows of one node of the search, and what has been worked out about them, each part when first needed.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "bitsets/depth_two.hpp"
#include "driver/cache.hpp"

namespace mintree::bitsets {

class Subset {
 public:
  const Packed* packed = nullptr;  // its own, or that of a subset above
  Bits set;                        // in the packing
  int rows = 0;
  DepthTwo depth_two;
  bool has_depth_two = false;

  explicit Subset(const Data& data) : data_(data), leaf_(0, data.error_cost) {}

  void start(const Box& box) {
    box_ = box, above_ = nullptr, packed = nullptr;
    hash_ = 0, rows = 0;
    for (const auto [bits, index] : box.chunks) hash_ += hash_word(bits, index), rows += std::popcount(bits);
    has_box_ = true, has_depth_two = false;
  }

  // Becomes one side of a cut of `above`, with this key.
  void enter(Subset& above, Literal side, const Key& key) {
    above_ = &above, packed = above.packed, side_ = side, literal_ = above.in_table(side);
    hash_ = key.hash, rows = key.rows;
    above.side(side, set);
    has_box_ = has_depth_two = false;
  }

  const Box& box() {
    if (!has_box_) data_.narrow(above_->box_, literal_, box_);
    has_box_ = true;
    return box_;
  }

  Key key(Budget budget) const { return {hash_, rows, budget}; }
  bool owns_packing() const { return packed == &own_; }
  // Whether the depth-two solver gives only bounds.
  bool only_bounds() const { return packed->unit > 1 || data_.min_leaf.binds(); }
  std::size_t bytes() const { return own_.bytes() + pairs_.bytes(); }
  std::size_t lacking_bytes() const {
    return std::max(Pairs::bytes_for(*packed), pairs_.bytes()) - pairs_.bytes();
  }
  Literal in_table(Literal side) const { return 2 * packed->origins[cut_of(side)] + (side & 1); }

  void side(Literal literal, Bits& part) const {
    part.resize(set.size());
    const Word* const left = packed->column(cut_of(literal));
    for (std::size_t i = 0; i < set.size(); ++i) part[i] = set[i] & (left[i] ^ flip_of(literal));
  }

  void repack(std::uint64_t version, Stop& stop) {
    own_.reset(data_, box(), packed, version, stop);
    packed = &own_;
    own_.fill(set);
    has_depth_two = false;
  }

  void solve_depth_two(Stop& stop) {
    holds_rest_ = false;
    if (owns_packing() || !above_->has_depth_two) {
      pairs_.hold(*packed, set, stop);
    } else {
      above_->settle_pairs();
      holds_rest_ = pairs_.hold_either(*packed, set, above_->set, stop);
    }
    depth_two.take(*packed, pairs_, holds_rest_ ? &above_->pairs_ : nullptr);
    has_depth_two = true;
    stop.tick(1 + static_cast<int>(Pairs::bytes_for(*packed) >> 15));
  }

  // Whether the rows on this side of a cut all obey `path`. Needs the box.
  bool obeys(Literal literal, Path path) const {
    const Word* const left = data_.column(cut_of(literal));
    return std::ranges::all_of(path, [&](Literal other) {
      if (other == literal || std::ranges::find(box_.path, other) != box_.path.end()) return true;
      const Word* const column = data_.column(cut_of(other));
      Word outside = 0;
      for (const auto [bits, index] : box_.chunks)
        outside |= bits & (left[index] ^ flip_of(literal)) & ~(column[index] ^ flip_of(other));
      return !outside;
    });
  }

  // Whether all rows do: for each of its literals, none lies on the other side.
  bool obeys(Path path) const {
    if (above_) return above_->obeys(literal_, path);
    return std::ranges::all_of(path, [&](Literal literal) { return obeys(literal ^ 1, {&literal, 1}); });
  }

  Path path() {
    if (!has_box_) box_.path = above_->box_.path, box_.path.push_back(literal_);
    return box_.path;
  }

  // Of the rows on one side of a cut. Needs the box.
  Word hash(Literal side) const {
    const Word* const left = data_.column(packed->origins[cut_of(side)]);
    Word hash = 0;
    for (const auto [bits, index] : box_.chunks)
      hash += hash_word(bits & (left[index] ^ flip_of(side)), index);
    return hash;
  }

  // What every tree pays for equal rows of different classes, among the rows that `word(i)` keeps.
  Cost forced(auto&& word) const {
    Cost weight = 0;
    for (int i = 0; i < packed->words && !packed->overruled.empty(); ++i)
      each_bit(set[i] & packed->overruled[i] & word(i), i, [&](int row) { weight += packed->weights[row]; });
    return weight * data_.error_cost;
  }

  Cost forced() const {
    return forced([](int) { return ~Word{0}; });
  }

  // Whether both sides of a cut stand for enough training rows.
  bool fills_leaves(int cut, int left_rows) const {
    return fills_leaf(2 * cut, left_rows) && fills_leaf(2 * cut + 1, rows - left_rows);
  }

  const Loss& leaf() {
    leaf_.clear(packed->classes);
    if (has_depth_two && packed->unit == 1) {
      for (int label = 0; label < packed->classes; ++label) leaf_.add(label, depth_two.total(label));
    } else {
      for (int i = 0; i < packed->words; ++i)
        each_bit(set[i], i, [&](int row) { leaf_.add(packed->labels[row], packed->weights[row]); });
    }
    return leaf_;
  }

  // For each cut, a bound on its errors in the packing's units.
  void bound_stumps(std::vector<int>& fewest) {
    fewest.assign(packed->cuts, 0);
    if (owns_packing() || !above_->has_depth_two) return;
    above_->settle_pairs();
    above_->pairs_.stump_errors(*packed, side_, fewest);
  }

 private:
  bool fills_leaf(Literal side, int count) const {
    if (!count) return false;
    if (data_.min_leaf.is_met_by({count, 0})) return true;
    Amount held;
    for (int i = 0; i < packed->words; ++i)
      each_bit(set[i] & (packed->column(cut_of(side))[i] ^ flip_of(side)), i,
               [&](int row) { held = held + Amount{packed->counts[row], packed->weights[row]}; });
    return data_.min_leaf.is_met_by(held);
  }

  void settle_pairs() {
    if (holds_rest_) pairs_.complement(*packed, above_->pairs_);
    holds_rest_ = false;
  }

  const Data& data_;
  Subset* above_ = nullptr;
  Literal side_ = 0, literal_ = 0;  // from the subset above to this one: in its packing, and in the table
  Word hash_ = 0;
  Box box_;
  Packed own_;
  Pairs pairs_;
  Loss leaf_;
  bool has_box_ = false;
  bool holds_rest_ = false;  // the pairs are those of the other side of the cut above
};

}  // namespace mintree::bitsets
