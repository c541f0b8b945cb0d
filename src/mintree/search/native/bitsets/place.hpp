// One level of the search: a box, and what has been worked out about its rows, each part when first needed.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "bitsets/cache.hpp"
#include "bitsets/survey.hpp"

namespace mintree::bitsets {

class Place {
 public:
  const Frame* frame = nullptr;  // its own, or that of a place above
  Bits set;                      // in the frame
  int rows = 0;
  Survey survey;
  bool is_surveyed = false;

  explicit Place(const Data& data) : data_(data) {}

  void start(const Box& box) {
    box_ = box, above_ = nullptr, frame = nullptr;
    hash_ = 0, rows = 0;
    for (const auto [bits, index] : box.chunks) hash_ += hash_word(bits, index), rows += std::popcount(bits);
    has_box_ = true, is_surveyed = false;
  }

  // Becomes one side of a cut of `above`, with this key.
  void enter(Place& above, Literal side, const Key& key) {
    above_ = &above, frame = above.frame, side_ = side, literal_ = above.in_table(side);
    hash_ = key.hash, rows = key.rows;
    above.side(side, set);
    has_box_ = is_surveyed = false;
  }

  const Box& box() {
    if (!has_box_) data_.narrow(above_->box_, literal_, box_);
    has_box_ = true;
    return box_;
  }

  Key key(Budget budget) const { return {hash_, rows, budget}; }
  bool owns_frame() const { return frame == &own_; }
  bool is_rough() const { return frame->unit > 1 || data_.min_leaf.binds(); }  // a survey gives only bounds
  std::size_t bytes() const { return own_.bytes() + pairs_.bytes(); }
  std::size_t lacking_bytes() const {
    return std::max(Pairs::bytes_for(*frame), pairs_.bytes()) - pairs_.bytes();
  }
  Literal in_table(Literal side) const { return 2 * frame->origins[cut_of(side)] + (side & 1); }

  void side(Literal literal, Bits& part) const {
    part.resize(set.size());
    const Word* const left = frame->column(cut_of(literal));
    for (std::size_t i = 0; i < set.size(); ++i) part[i] = set[i] & (left[i] ^ flip_of(literal));
  }

  void reframe(std::uint64_t version, Stop& stop) {
    own_.reset(data_, box(), frame, version, stop);
    frame = &own_;
    own_.fill(set);
    is_surveyed = false;
  }

  void take_survey(Stop& stop) {
    holds_rest_ = false;
    if (owns_frame() || !above_->is_surveyed) {
      pairs_.hold(*frame, set, stop);
    } else {
      above_->settle_pairs();
      holds_rest_ = pairs_.hold_either(*frame, set, above_->set, stop);
    }
    survey.take(*frame, pairs_, holds_rest_ ? &above_->pairs_ : nullptr);
    is_surveyed = true;
    stop.tick(1 + static_cast<int>(Pairs::bytes_for(*frame) >> 15));
  }

  // Whether the rows on this side of a cut all obey `path`. Needs the box.
  bool obeys(Literal literal, Cache::Path path) const {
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

  bool obeys(Cache::Path path) const {
    return above_ ? above_->obeys(literal_, path) : obeys(box_.path[0], path);
  }

  Cache::Path path() {
    if (!has_box_) box_.path = above_->box_.path, box_.path.push_back(literal_);
    return box_.path;
  }

  // Of the rows on one side of a cut. Needs the box.
  Word hash(Literal side) const {
    const Word* const left = data_.column(frame->origins[cut_of(side)]);
    Word hash = 0;
    for (const auto [bits, index] : box_.chunks)
      hash += hash_word(bits & (left[index] ^ flip_of(side)), index);
    return hash;
  }

  // What every tree pays for equal rows of different classes, among the rows that `word(i)` keeps.
  Cost floor(auto&& word) const {
    Cost weight = 0;
    for (int i = 0; i < frame->words && !frame->overruled.empty(); ++i)
      each_bit(set[i] & frame->overruled[i] & word(i), i, [&](int row) { weight += frame->weights[row]; });
    return weight * data_.error_cost;
  }

  Cost floor() const {
    return floor([](int) { return ~Word{0}; });
  }

  // Whether both sides of a cut stand for enough training rows.
  bool fills_leaves(int cut, int left_rows) const {
    return fills_leaf(2 * cut, left_rows) && fills_leaf(2 * cut + 1, rows - left_rows);
  }

  // What the errors on each class can cost, from the least to the most.
  const std::vector<Cost>& class_costs() {
    class_costs_.assign(std::max(frame->classes, 1), 0);
    if (is_surveyed && frame->unit == 1) {
      for (int label = 0; label < frame->classes; ++label) class_costs_[label] = survey.total(label);
    } else {
      for (int i = 0; i < frame->words; ++i)
        each_bit(set[i], i, [&](int row) { class_costs_[frame->labels[row]] += frame->weights[row]; });
    }
    for (Cost& cost : class_costs_) cost *= data_.error_cost;
    std::ranges::sort(class_costs_);
    return class_costs_;
  }

  // For each cut, a bound on its errors in the frame's units.
  void bound_stumps(std::vector<int>& fewest) {
    fewest.assign(frame->cuts, 0);
    if (owns_frame() || !above_->is_surveyed) return;
    above_->settle_pairs();
    above_->pairs_.stump_errors(*frame, side_, fewest);
  }

 private:
  bool fills_leaf(Literal side, int count) const {
    if (!count || data_.min_leaf.is_met_by({count, 0})) return count;
    Amount held;
    for (int i = 0; i < frame->words; ++i)
      each_bit(set[i] & (frame->column(cut_of(side))[i] ^ flip_of(side)), i,
               [&](int row) { held = held + Amount{frame->counts[row], frame->weights[row]}; });
    return data_.min_leaf.is_met_by(held);
  }

  void settle_pairs() {
    if (holds_rest_) pairs_.complement(*frame, above_->pairs_);
    holds_rest_ = false;
  }

  const Data& data_;
  Place* above_ = nullptr;
  Literal side_ = 0, literal_ = 0;  // from the place above to this one: in its frame, and in the table
  Word hash_ = 0;
  Box box_;
  Frame own_;
  Pairs pairs_;
  std::vector<Cost> class_costs_;
  bool has_box_ = false;
  bool holds_rest_ = false;  // the pairs are those of the other side of the cut above
};

}  // namespace mintree::bitsets
