// Solves the last three levels of a tree from the margins of pairs of cuts, for two classes and few cuts.
//
// A cut stands for its smaller side, and each lane of a vector for one cut. Adding up the vectors of the rows
// that two cuts share gives that set's margin within every third cut. The other three sets that the two cuts
// form follow by subtraction, and each of the four serves both cuts as the root.
#pragma once

#include <array>

#include "alternatives/margins.hpp"

namespace mintree::alternatives {

template <class Lane>
class Pairs {
  using Lanes = Simd<Lane>;
  using Vector = typename Lanes::Vector;
  static constexpr int kBlock = 3;  // the vectors that are added up together, in registers
  static constexpr int kBlockLanes = kBlock * Lanes::kLanes;
  using Block = std::array<Vector, kBlock>;

 public:
  Pairs(const Data& data, Resources& resources)
      : data_(data), resources_(resources), places_(data.table.rows) {}

  // Each cut of `rows`, with the least cost of each side. `may_cut` tells which sides may have one cut.
  std::vector<Cut> two_levels(const Rows& rows, std::pair<bool, bool> may_cut) {
    load(rows);
    std::vector<Cut> cuts;
    cuts.reserve(sides_.size());
    for (std::size_t at = 0; at < sides_.size(); ++at) {
      const Side& side = sides_[at];
      const Lane *inside = pairs(at), *all = pairs(sides_.size());
      const int margin = all[at];
      Vector gain_in{}, gain_out{};
      for (int lane = 0; lane < width_; lane += Lanes::kLanes) {
        const Vector in = Lanes::load(inside + lane);
        improve(gain_in, in, margin);
        improve(gain_out, Lanes::load(all + lane) - in, margin_ - margin);
      }
      const auto [cuts_in, cuts_out] = side.is_left ? may_cut : std::pair(may_cut.second, may_cut.first);
      cuts.push_back(side.cut(
          side_cost(data_, cuts_in, side.weight, margin, largest_lane<Lane>(gain_in)),
          side_cost(data_, cuts_out, weight_ - side.weight, margin_ - margin, largest_lane<Lane>(gain_out))));
      cuts.back().slot = at;
    }
    return cuts;
  }

  // Each cut of `rows`, with the least cost of each side within two more levels.
  std::vector<Cut> three_levels(const Rows& rows) {
    load(rows);
    const int count = sides_.size();
    const Lane* all = pairs(count);
    // A score is twice what a subtree saves, cuts included, against getting half of its weight wrong.
    const Cost unit = data_.error_cost, price = 2 * data_.cut_cost;
    std::vector<Cost> best_in(count), best_out(count);
    for (int at = 0; at < count; ++at) {
      best_in[at] = unit * std::abs(all[at]) + price;
      best_out[at] = unit * std::abs(margin_ - all[at]) + price;
    }
    for (int one = 0; one < count; ++one) {
      resources_.tick(static_cast<std::size_t>(count) * (sides_[one].rows + 16) * width_ / 256);
      for (int other = 0; other < one; ++other) {
        const int both = pairs(one)[other], first = all[one] - both, second = all[other] - both;
        const std::array margins{both, first, second, margin_ - both - first - second};
        const std::array<Vector, 4> gains = best_gains(one, other, margins);
        const auto score = [&](int set) {
          return std::max(unit * std::abs(margins[set]), unit * largest_lane<Lane>(gains[set]) - price);
        };
        const std::array scores{score(0), score(1), score(2), score(3)};
        best_in[one] = std::max(best_in[one], scores[0] + scores[1]);
        best_out[one] = std::max(best_out[one], scores[2] + scores[3]);
        best_in[other] = std::max(best_in[other], scores[0] + scores[2]);
        best_out[other] = std::max(best_out[other], scores[1] + scores[3]);
      }
    }
    std::vector<Cut> cuts;
    for (int at = 0; at < count; ++at) {
      const Side& side = sides_[at];
      cuts.push_back(side.cut((unit * side.weight - best_in[at] + price) / 2,
                              (unit * (weight_ - side.weight) - best_out[at] + price) / 2));
    }
    return cuts;
  }

  // After `two_levels`: tallies the trees on one side of one of its cuts that cost at most `bound`.
  // It ignores min_leaf.
  void count_side(const Cut& cut, bool is_left, bool with_leaf, bool with_cut, Cost bound,
                  Tally& tally) const {
    const int at = cut.slot;
    const Side& side = sides_[at];
    const bool is_in = is_left == side.is_left;
    const Lane *inside = pairs(at), *all = pairs(sides_.size());
    const std::int64_t weight = is_in ? side.weight : weight_ - side.weight;
    const int margin = is_in ? all[at] : margin_ - all[at], rows = is_in ? side.rows : rows_ - side.rows;
    if (const Cost leaf = cost_of(data_, weight, std::abs(margin)); with_leaf && leaf <= bound)
      tally.add(leaf, 1);
    if (!with_cut || bound < data_.cut_cost) return;
    const auto rows_left_of = [&](int other) {
      int shared = 0;
      for (int word = 0; word < words_; ++word)
        shared += std::popcount(members(at)[word] & members(other)[word]);
      if (!is_in) shared = sides_[other].rows - shared;
      return sides_[other].is_left ? shared : rows - shared;
    };
    const int needed = gain_needed(data_, weight, bound - data_.cut_cost), count = sides_.size();
    for (int first = 0; first < count; first += Lanes::kLanes) {
      const Vector in = Lanes::load(inside + first), part = is_in ? in : Lanes::load(all + first) - in;
      const Vector gains = magnitude(part) + magnitude(Lanes::all(margin) - part);
      each_bit(Lanes::mask(gains >= Lanes::all(needed)), first, [&](int other) {
        if (other >= count) return;
        const bool follows = other > 0 && sides_[other - 1].column == sides_[other].column;
        const int left = rows_left_of(other);
        if (left < rows && left > (follows ? rows_left_of(other - 1) : 0) &&
            !is_repeat(at, is_in, rows, other))
          tally.add(data_.cut_cost + cost_of(data_, weight, gains[other - first]), 1);
      });
    }
  }

 private:
  struct Side {
    int column, rank, rows;
    bool is_left;
    std::int64_t weight = 0;

    Cut cut(Cost inside, Cost outside) const {
      return {column, rank, is_left ? inside : outside, is_left ? outside : inside};
    }
  };

  // The margin that a cut shares with each other one. After the last cut come those of all rows.
  Lane* pairs(std::size_t at) { return pairs_.data() + at * width_; }
  const Lane* pairs(std::size_t at) const { return pairs_.data() + at * width_; }
  const std::uint64_t* members(std::size_t at) const { return members_.data() + at * words_; }

  // A set with this margin, of which a cut holds `part`, gains the larger of |margin| and |part - rest|. An
  // unused lane holds nothing, and so gives the first.
  static void improve(Vector& best, Vector part, int margin) {
    best = Lanes::max(best, magnitude(part - (Lanes::all(margin) - part)));
  }

  // As Data::is_repeat, for the cut `other` of the `rows` that are inside or outside of the cut `at`.
  bool is_repeat(int at, bool is_in, int rows, int other) const {
    const int column = sides_[other].column, group = data_.groups[column];
    for (int earlier = other - 1; group < column && earlier >= 0 && sides_[earlier].column >= group;
         --earlier) {
      if (data_.groups[sides_[earlier].column] != group || sides_[earlier].column == column) continue;
      int differing = 0;
      for (int word = 0; word < words_; ++word)
        differing += std::popcount((members(earlier)[word] ^ members(other)[word]) &
                                   (is_in ? members(at)[word] : ~members(at)[word]));
      if (differing == 0 || differing == rows) return true;
    }
    return false;
  }

  // Adds up one block of the vectors of the rows that two cuts share.
  Block shared(int one, int other, int lane) const {
    Vector a{}, b{}, c{};
    for (int word = 0; word < words_; ++word)
      for (std::uint64_t bits = members(one)[word] & members(other)[word]; bits != 0; bits &= bits - 1) {
        const Lane* row =
            &cells_[static_cast<std::size_t>(word * 64 + std::countr_zero(bits)) * width_ + lane];
        a += Lanes::load(row), b += Lanes::load(row + Lanes::kLanes),
            c += Lanes::load(row + 2 * Lanes::kLanes);
      }
    return {a, b, c};
  }

  // For the rows in both cuts, in the first alone, in the second alone and in neither.
  std::array<Vector, 4> best_gains(int one, int other, const std::array<int, 4>& margins) const {
    std::array<Vector, 4> gains{};
    for (int block = 0; block < width_; block += kBlockLanes) {
      const Block sums = shared(one, other, block);
#pragma GCC unroll 3
      for (int at = 0; at < kBlock; ++at) {
        const int lane = block + at * Lanes::kLanes;
        const Vector first = Lanes::load(pairs(one) + lane),
                     second = Lanes::load(pairs(other) + lane) - sums[at];
        improve(gains[0], sums[at], margins[0]);
        improve(gains[1], first - sums[at], margins[1]);
        improve(gains[2], second, margins[2]);
        improve(gains[3], Lanes::load(pairs(sides_.size()) + lane) - first - second, margins[3]);
      }
    }
    return gains;
  }

  void find_sides(const Rows& rows) {
    sides_.clear();
    for (int column = 0; column < data_.table.columns; ++column)
      for (int cut = data_.first_cut[column], last = 0; cut < data_.first_cut[column + 1]; ++cut) {
        int left = 0;
        for (std::size_t word = 0; word < rows.size(); ++word)
          left += std::popcount(rows[word] & data_.left_rows[cut][word]);
        if (left > last && left < rows_)
          sides_.push_back(
              {column, cut - data_.first_cut[column], std::min(left, rows_ - left), 2 * left <= rows_});
        last = left;
      }
  }

  void load(const Rows& rows) {
    rows_ = margin_ = 0, weight_ = 0;
    each_row(rows, [&](int row) {
      places_[row] = {rows_++, Lane(margin_of(data_, row))};
      margin_ += places_[row].margin;
      weight_ += data_.weights[row];
    });
    find_sides(rows);
    const std::size_t count = sides_.size();
    width_ = round_up(count, kBlockLanes), words_ = (rows_ + 63) / 64;
    cells_.assign(static_cast<std::size_t>(rows_) * width_, 0);
    members_.assign(count * words_, 0);
    pairs_.assign((count + 1) * width_, 0);
    for (std::size_t at = 0; at < count; ++at) mark(rows, at);
    for (std::size_t at = 0; at < count; ++at) {
      resources_.tick(static_cast<std::size_t>(sides_[at].rows) * width_ / 32);
      for (int block = 0; block < width_; block += kBlockLanes)
        std::memcpy(pairs(at) + block, shared(at, at, block).data(), sizeof(Block));
    }
  }

  // Writes a cut's lane into the vectors of its rows.
  void mark(const Rows& rows, std::size_t at) {
    Side& side = sides_[at];
    const Rows& left = data_.left_rows[data_.first_cut[side.column] + side.rank];
    const std::uint64_t flip = side.is_left ? 0 : ~std::uint64_t{0};
    const std::size_t width = width_;
    std::uint64_t* members = members_.data() + at * words_;
    int margin = 0, weight = 0;
    for (std::size_t word = 0; word < rows.size(); ++word)
      each_bit(rows[word] & (left[word] ^ flip), word * 64, [&](int row) {
        const Place place = places_[row];
        cells_[place.position * width + at] = place.margin;
        members[place.position >> 6] |= std::uint64_t{1} << (place.position & 63);
        margin += place.margin, weight += std::abs(place.margin);
      });
    side.weight = weight;
    pairs(sides_.size())[at] = margin;
  }

  struct Place {
    int position;  // among the loaded rows
    Lane margin;
  };

  const Data& data_;
  Resources& resources_;
  std::vector<Place> places_;
  int rows_ = 0, margin_ = 0, width_ = 0, words_ = 0;
  std::int64_t weight_ = 0;
  std::vector<Side> sides_;
  std::vector<Lane> cells_, pairs_;     // for each row, its margin in the lanes of the cuts that hold it
  std::vector<std::uint64_t> members_;  // for each cut, a bit for each row that it holds
};

}  // namespace mintree::alternatives
