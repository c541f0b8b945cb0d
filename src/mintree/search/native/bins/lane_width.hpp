// Answers budgets of depth 2 or less for the sides of one view's cuts, in the narrowest lanes that will do.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "bins/depth_two.hpp"

namespace mintree::bins {

class AnyDepthTwo {
 public:
  AnyDepthTwo(const Instance& instance, const Switches& switches, std::size_t bytes, Counters& counters)
      : instance_(instance), switches_(switches), bytes_(bytes / 3), counters_(counters) {}

  // Grids are built when they are first needed.
  void turn_to(const View& view) {
    view_ = &view;
    has_narrow_ = has_wide_ = false;
  }

  void solve(int column, int at, Side side, const Query& query, Answer& answer, Stop& stop) {
    ++counters_[kDepthTwo];
    const auto run = [&](auto& solver, bool& is_loaded, int shift) {
      if (!is_loaded || solver.is_stale())
        solver.load(instance_, *view_, shift, switches_, bytes_, counters_, stop);
      is_loaded = true;
      solver.solve(column, at, side, query, answer, stop);
    };
    const std::int64_t count = instance_.min_leaf.binds() ? view_->count : 0;
    const auto largest = std::max<std::uint64_t>({static_cast<std::uint64_t>(view_->leaf.weight()),
                                                  static_cast<std::uint64_t>(count), view_->rows.size(),
                                                  std::uint64_t{2} * view_->classes});
    if (largest <= UINT16_MAX) return run(short_, has_narrow_, 0);
    if (largest <= UINT32_MAX) return run(medium_, has_narrow_, 0);
    // Lighter rows never raise a tree's cost, so bounds hold for weights that are rounded down. But they
    // may no longer score a leaf's least weight.
    if (query.may_round && !instance_.min_leaf.weight && count <= UINT32_MAX)
      return run(medium_, has_narrow_, static_cast<int>(std::bit_width(largest)) - 32);
    run(wide_, has_wide_, 0);
  }

 private:
  const Instance& instance_;
  const Switches& switches_;
  std::size_t bytes_;
  Counters& counters_;
  const View* view_ = nullptr;
  bool has_narrow_ = false, has_wide_ = false;
  DepthTwo<std::uint16_t> short_;
  DepthTwo<std::uint32_t> medium_;
  DepthTwo<std::uint64_t> wide_;
};

}  // namespace mintree::bins
