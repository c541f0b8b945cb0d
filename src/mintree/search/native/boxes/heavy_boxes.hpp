// Finds pure boxes whose rows weigh more than a limit, or shows that there is none, by branch and bound.
//
// A node has the rows that may still be in the box, and an inner box that it must contain. A negative among
// those rows has to be excluded, in a direction in which it is outside the inner box. The node tries each,
// and after each failure widens the inner box up to the negative (after Eckstein et al., 2002).
// window.hpp explains the terms.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "boxes/window.hpp"
#include "common/stop.hpp"

namespace mintree::boxes {

using Weight = std::uint16_t;  // the weights of a window add up to a Weight too

// Counts effort alike on every machine, in visits to a negative. The factors at each call of `spend` convert
// other steps to that unit; they decide only how the time is shared.
struct Effort {
  Stop* stop = nullptr;
  std::int64_t spent = 0;

  void spend(std::int64_t visits) {
    spent += visits;
    stop->tick(1 + std::min<std::int64_t>(visits / 64, 1024));
  }
};

struct BoxSearch {
  std::vector<Set> found;
  bool is_complete = true;  // false if the effort ran out
};

class HeavyBoxes {
 public:
  HeavyBoxes(const Window& window, const std::vector<double>& weights, Effort& effort)
      : window_(window), effort_(effort), costs_(window.cuts()) {
    const double scale = kMostTotal / std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights) weights_.push_back(static_cast<Weight>(weight * scale));
    assert(total() <= kMostTotal);
    for (int row = 0; row < window.size(); ++row) heaviest_first_.push_back(row);
    std::ranges::stable_sort(heaviest_first_, std::greater{}, [&](int row) { return weights_[row]; });
  }

  int total() const { return weight(window_.all()); }

  // Looks for boxes above `limit`: for each row, at most one in which it is the heaviest.
  BoxSearch find_above(int limit, std::int64_t effort_per_row, std::int64_t effort_in_all) {
    limit_ = limit;
    BoxSearch result;
    Set rest;
    for (const int row : heaviest_first_)
      if (weights_[row]) rest.add(row);
    const std::int64_t end = effort_.spent + effort_in_all;
    for (const int row : heaviest_first_) {
      if (!weights_[row]) break;
      give_up_at_ = std::min(end, effort_.spent + effort_per_row);
      const Rank* point = window_.ranks(row);
      if (const auto rows = search(rest, {point, point + window_.stride()}, window_.negatives()))
        result.found.push_back(fill(*rows));
      if (effort_.spent > give_up_at_) result.is_complete = false;
      rest.remove(row);
    }
    return result;
  }

  // Adds rows to a pure box, the heaviest first, for as long as it stays pure.
  Set fill(Set rows) {
    Box inner = window_.box_of(rows);
    Set others = window_.all() - rows;
    std::vector<int> negatives = window_.negatives();
    for (const int row : heaviest_first_) {
      if (!others.has(row)) continue;
      narrow(others, inner, negatives);
      if (negatives.empty()) return rows | others;
      const auto next = std::ranges::find_if(heaviest_first_, [&](int other) { return others.has(other); });
      if (next == heaviest_first_.end()) break;
      rows.add(*next);
      others.remove(*next);
      window_.widen(inner.data(), window_.ranks(*next));
    }
    return rows;
  }

 private:
  static constexpr int kMostTotal = 65'000;  // below the largest Weight, so no sum overflows

  int weight(const Set& rows) const {
    int total = 0;
    rows.each([&](int row) { total += weights_[row]; });
    return total;
  }

  // Keeps the negatives that `rows` can bring into `inner`, and the rows that bring in none on their own.
  void narrow(Set& rows, const Box& inner, std::vector<int>& negatives) {
    Box outer = window_.box_of(rows);
    window_.widen(outer.data(), inner.data());
    effort_.spend(std::ssize(negatives) * (1 + window_.stride() / 128) / 3 + 8);
    std::erase_if(negatives,
                  [&](int negative) { return !window_.is_inside(window_.ranks(negative), outer.data()); });
    effort_.spend(std::ssize(negatives));
    Set kept = rows;
    for (const int negative : negatives) window_.drop_conflicts(kept, inner.data(), negative);
    rows = kept;
  }

  std::optional<Set> search(Set rows, Box inner, std::vector<int> negatives) {
    while (effort_.spent <= give_up_at_) {
      for (Set before; before != rows;) {
        if (weight(rows) <= limit_) return std::nullopt;
        if (!window_.is_inside(inner.data(), window_.box_of(rows).data())) return std::nullopt;
        widen_to_limit(rows, inner);
        before = rows;
        narrow(rows, inner, negatives);
      }
      if (negatives.empty()) return rows;
      const Rank* point = window_.ranks(easiest_to_exclude(rows, inner, negatives));
      std::vector<std::pair<float, int>> exits;
      window_.each_direction_outside(point, inner.data(), [&](int direction) {
        exits.emplace_back(-cost(rows, window_.cut(direction, point[direction])), direction);
        return true;
      });
      std::ranges::sort(exits);
      for (const auto& [_, direction] : exits) {
        const Set kept = rows & window_.before(window_.cut(direction, point[direction]));
        if (const auto found = search(kept, inner, negatives)) return found;
        inner[direction] = point[direction];
      }
      break;
    }
    return std::nullopt;
  }

  // A heavy box reaches, in each direction, the rank at which the rows so far exceed the limit.
  void widen_to_limit(const Set& rows, Box& inner) {
    using Sums = Simd<Weight>;
    typedef Rank Half __attribute__((vector_size(Sums::kLanes)));
    effort_.spend(rows.count() * window_.rank_bits() * window_.stride() / 512);
    for (int at = 0; at < window_.stride(); at += Sums::kLanes) {
      Sums::Vector ranks[kMostRows], reached{};
      Weight weights[kMostRows];
      int count = 0;
      rows.each([&](int row) {
        Half half;
        std::memcpy(&half, window_.ranks(row) + at, sizeof half);
        ranks[count] = __builtin_convertvector(half, Sums::Vector);
        weights[count++] = weights_[row];
      });
      for (int bit = window_.rank_bits() - 1; bit >= 0; --bit) {
        const auto further = reached | Sums::all(1 << bit);
        Sums::Vector sum{};
        for (int i = 0; i < count; ++i) sum += ranks[i] < further ? Sums::all(weights[i]) : Sums::Vector{};
        reached = sum <= Sums::all(limit_) ? further : reached;
      }
      for (int lane = 0; lane < Sums::kLanes; ++lane)
        inner[at + lane] = std::max<int>(inner[at + lane], reached[lane]);
    }
  }

  // A guess at the size of the search after this cut.
  float cost(const Set& rows, int cut) {
    auto& [node, value] = costs_[cut];
    if (node != node_) {
      const float excess = weight(rows & window_.before(cut)) - limit_;
      value = excess * excess;
      node = node_;
      ++effort_.spent;
    }
    return value;
  }

  int easiest_to_exclude(const Set& rows, const Box& inner, const std::vector<int>& negatives) {
    ++node_;
    effort_.spend(std::ssize(negatives));
    int easiest = negatives[0];
    float least = std::numeric_limits<float>::infinity();
    for (const int negative : negatives) {
      const Rank* point = window_.ranks(negative);
      float sum = 0;
      const bool is_less = window_.each_direction_outside(point, inner.data(), [&](int direction) {
        return (sum += cost(rows, window_.cut(direction, point[direction]))) < least;
      });
      if (is_less) least = sum, easiest = negative;
    }
    return easiest;
  }

  const Window& window_;
  std::vector<Weight> weights_;
  Effort& effort_;
  std::vector<int> heaviest_first_;
  std::vector<std::pair<std::int64_t, float>> costs_;  // by cut: the node that last asked, and the answer
  std::int64_t node_ = 0, give_up_at_ = 0;
  int limit_ = 0;
};

}  // namespace mintree::boxes
