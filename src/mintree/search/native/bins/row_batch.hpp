// Gathers rows at one addition for each column, and adds them to a histogram (see layout.hpp) in one pass.
// Sums wrap around, so rows can be taken out too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "bins/layout.hpp"
#include "common/lanes.hpp"

namespace mintree::bins {

// A row that joins a set or leaves it, with its position in some column.
struct Move {
  int at, row;
  bool removes;
};

template <class Lane>
class RowBatch {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;

 public:
  struct Row {
    Lane label, weight, count;
  };
  std::vector<Row> rows;

  // Weights lose their lowest `shift` bits.
  void load(const View& view, const Layout& layout, int shift, const Instance& instance) {
    const bool counted = instance.min_leaf.binds();
    layout_ = &layout;
    width_ = view.width();
    count_plane_ = counted ? view.classes : 0;
    rows.clear();
    for (const auto& row : view.rows)
      rows.push_back({static_cast<Lane>(row.label), static_cast<Lane>(row.weight >> shift),
                      static_cast<Lane>(counted ? instance.counts[row.id] : 0)});
    planes_.assign(view.classes + counted, {});
    sums_.assign(planes_.size() * layout.vectors, Vector{});
  }

  // Gathers the moves before position `end`, and gives the first of the others.
  const Move* gather(std::span<const Move> moves, int end = std::numeric_limits<int>::max()) {
    return count_plane_ ? gather_planes<true>(moves, end) : gather_planes<false>(moves, end);
  }

  // Adds all that was gathered since `clear`. Gives the vectors that it passed over.
  std::size_t add_to(Vector* histogram) {
    const std::size_t vectors = layout_->vectors;
    std::size_t passed = 0;
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      if (!planes_[plane].touched) continue;
      passed += vectors + 4;
      Vector* const sums = &sums_[plane * vectors];
      // The running sum starts anew at each column.
      if (const Lane unsettled = std::exchange(planes_[plane].unsettled, 0))
        for (const std::uint32_t first : layout_->firsts) L::scalars(sums)[first] -= unsettled;
      Vector totals{};
#pragma GCC unroll 4
      for (std::size_t i = 0; i < vectors; ++i) totals += sums[i];
      Vector running = L::running_sum(totals) - totals;
      Vector* const to = histogram + plane * vectors;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < vectors; ++i) to[i] += running += sums[i];
    }
    return passed;
  }

  void clear() {
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      if (!planes_[plane].touched) continue;
      std::fill_n(&sums_[plane * layout_->vectors], layout_->vectors, Vector{});
      planes_[plane] = {};
    }
  }

 private:
  struct Plane {
    Lane unsettled = 0;  // gathered, and not yet taken off at the start of each column
    bool touched = false;
  };

  template <bool kCounted>
  const Move* gather_planes(std::span<const Move> moves, int end) {
    constexpr int kAhead = 8;  // rows that are fetched before they are needed
    const std::size_t width = width_, lanes = layout_->spans.size();
    const std::uint32_t* const all_slots = layout_->slots.data();
    const Row* const facts = rows.data();
    Lane* const all_sums = L::scalars(sums_.data());
    Plane* const planes = planes_.data();
    const Move *move = moves.data(), *const last = move + moves.size();
    for (; move != last && move->at < end; ++move) {
      const std::size_t ahead = move[last - move > kAhead ? kAhead : 0].row;
      __builtin_prefetch(facts + ahead);
      __builtin_prefetch(all_slots + ahead * width);
      __builtin_prefetch(all_slots + ahead * width + width - 1);
      const auto count_in = [&, slots = all_slots + move->row * width](std::size_t plane, Lane amount) {
        amount = move->removes ? -amount : amount;
        planes[plane].touched = true;
        planes[plane].unsettled += amount;
        Lane* const sums = all_sums + plane * lanes;
        std::size_t column = 0;
        for (; column + 2 <= width; column += 2) {
          sums[slots[column]] += amount;
          sums[slots[column + 1]] += amount;
        }
        if (column < width) sums[slots[column]] += amount;
      };
      count_in(facts[move->row].label, facts[move->row].weight);
      if constexpr (kCounted) count_in(count_plane_, facts[move->row].count);
    }
    return move;
  }

  const Layout* layout_ = nullptr;
  std::size_t width_ = 0, count_plane_ = 0;
  std::vector<Vector> sums_;
  std::vector<Plane> planes_;
};

}  // namespace mintree::bins
