// Gathers rows at one addition for each column, and adds them to a histogram (see layout.hpp) in one pass.
// Sums wrap around, so rows can be taken out too. With few bins on many columns, RowBits gathers them sooner.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "bins/row_bits.hpp"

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
  void load(const View& view, const Layout& layout, int shift, const Instance& instance, bool may_use_bits,
            Stop& stop) {
    const bool counted = instance.min_leaf.binds();
    layout_ = &layout;
    width_ = view.width();
    count_plane_ = counted ? view.classes : 0;
    rows.clear();
    for (const auto& row : view.rows)
      rows.push_back({static_cast<Lane>(row.label), static_cast<Lane>(row.weight >> shift),
                      static_cast<Lane>(counted ? instance.counts[row.id] : 0)});
    planes_.assign(view.classes + counted, {});
    stride_ = RowBits<Lane>::room(layout);
    sums_.assign(planes_.size() * stride_, Vector{});
    uses_bits_ = may_use_bits && kColumnsPerAddition * RowBits<Lane>::additions(layout) <= view.width() &&
                 find_units();
    if (uses_bits_) bits_.load(view, layout, planes_.size(), stop);
  }

  bool uses_bits() const { return uses_bits_; }
  int additions() const { return uses_bits_ ? RowBits<Lane>::additions(*layout_) : width_; }  // for each row

  // Gathers the moves before position `end`, and gives the first of the others.
  const Move* gather(std::span<const Move> moves, int end = std::numeric_limits<int>::max()) {
    if (uses_bits_) return gather_bits(moves, end);
    return count_plane_ ? gather_planes<true>(moves, end) : gather_planes<false>(moves, end);
  }

  // Adds all that was gathered since `clear`. Gives the vectors that it passed over.
  std::size_t add_to(Vector* histogram) {
    const std::size_t vectors = layout_->vectors;
    std::size_t passed = 0;
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      if (!planes_[plane].touched) continue;
      passed += vectors + 4;
      Vector* const sums = &sums_[plane * stride_];
      Vector* const to = histogram + plane * vectors;
      if (uses_bits_) {
        bits_.empty_into(plane, units_[plane], sums);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < vectors; ++i) to[i] += sums[i];
        continue;
      }
      // The running sum starts anew at each column.
      if (const Lane unsettled = std::exchange(planes_[plane].unsettled, 0))
        for (const std::uint32_t first : layout_->firsts) L::scalars(sums)[first] -= unsettled;
      Vector totals{};
#pragma GCC unroll 4
      for (std::size_t i = 0; i < vectors; ++i) totals += sums[i];
      Vector running = L::running_sum(totals) - totals;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < vectors; ++i) to[i] += running += sums[i];
    }
    return passed;
  }

  void clear() {
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      if (!planes_[plane].touched) continue;
      std::fill_n(&sums_[plane * stride_], layout_->vectors, Vector{});
      planes_[plane] = {};
    }
  }

 private:
  static constexpr int kAhead = 8;               // rows that are fetched before they are needed
  static constexpr int kColumnsPerAddition = 2;  // from here on bits are quicker, as measured

  struct Plane {
    Lane unsettled = 0;  // gathered, and not yet taken off at the start of each column
    bool touched = false;
  };

  // Whether all rows of each plane add the same to it, as RowBits needs.
  bool find_units() {
    units_.resize(planes_.size());
    for (const Row& row : rows) units_[row.label] = row.weight;
    if (count_plane_) units_[count_plane_] = rows[0].count;
    return std::ranges::all_of(
        rows, [&](const Row& row) { return row.weight == units_[row.label] && row.count == rows[0].count; });
  }

  const Move* gather_bits(std::span<const Move> moves, int end) {
    const Move *move = moves.data(), *const last = move + moves.size();
    for (; move != last && move->at < end; ++move) {
      __builtin_prefetch(bits_.of(move[last - move > kAhead ? kAhead : 0].row));
      const auto count_in = [&](std::size_t plane) {
        planes_[plane].touched = true;
        if (bits_.count(plane, move->row, move->removes))
          bits_.empty_into(plane, units_[plane], &sums_[plane * stride_]);
      };
      count_in(rows[move->row].label);
      if (count_plane_) count_in(count_plane_);
    }
    return move;
  }

  template <bool kCounted>
  const Move* gather_planes(std::span<const Move> moves, int end) {
    const std::size_t width = width_, lanes = stride_ * L::kLanes;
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
  std::size_t width_ = 0, count_plane_ = 0, stride_ = 0;
  std::vector<Vector> sums_;  // by plane, `stride_` apart
  std::vector<Plane> planes_;
  bool uses_bits_ = false;
  RowBits<Lane> bits_;
  std::vector<Lane> units_;  // by plane: what each of its rows adds
};

}  // namespace mintree::bins
