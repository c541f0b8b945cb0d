// How fine the bins should be. Fine bins cost passes over the grid, and coarse ones cost reading rows. Which
// is dearer depends on how close the cuts come to the bar, so the search counts both and keeps them in
// balance. It counts work, not time, so that a run can be repeated.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace mintree::bins {

// In processor cycles, roughly.
struct Work {
  std::int64_t poured = 0;   // passes over a block: grows with both lanes and stations
  std::int64_t swept = 0;    // passes over a slab: grows with the lanes
  std::int64_t read = 0;     // rows read between two lanes
  std::int64_t stepped = 0;  // rows moved between two stations

  std::int64_t total() const { return poured + swept + read + stepped; }
};

// The numbers of a column's lanes and stations (see Layout), as multiples of the root of its changes of
// class.
struct Grain {
  double lanes, stations;
};

inline constexpr Grain kFirstGrain{1, 0.6}, kSeldomUsedGrain{0.6, 0.2};

class Balance {
 public:
  explicit Balance(Grain first) : used_(first), wanted_(first) {}

  // The grain for a view of this many values.
  Grain start(std::size_t values) {
    load_work_ = kLoadWork * static_cast<std::int64_t>(values);
    is_stale_ = false;
    return used_ = wanted_;
  }

  // Learns from the work, and clears it, once there is enough.
  void weigh(Work& work) {
    if (work.total() < std::max(kLeastWork, load_work_)) return;
    // Twice the lanes or stations more than halve the rows read, so the best balance leans their way.
    wanted_.lanes = std::clamp(used_.lanes * step(3 * work.read / 2, work.poured + work.swept), 0.3, 6.0);
    wanted_.stations =
        std::clamp(used_.stations * step(2 * work.stepped, work.poured), 0.1, std::min(wanted_.lanes, 1.5));
    is_stale_ = apart(wanted_.lanes, used_.lanes) + apart(wanted_.stations, used_.stations) > 0.35;
    work = {};
  }

  // Whether a better grain would pay for loading the view again.
  bool is_stale() const { return is_stale_; }

 private:
  static constexpr std::int64_t kLoadWork = 400, kLeastWork = 2'000'000;  // for each value, and in all

  static double apart(double a, double b) { return std::abs(std::log(a / b)); }
  static double step(std::int64_t coarse, std::int64_t fine) {
    return std::clamp(std::pow(static_cast<double>(coarse + 1) / static_cast<double>(fine + 1), 0.3), 0.6,
                      1.6);
  }

  Grain used_, wanted_;
  std::int64_t load_work_ = 0;
  bool is_stale_ = false;
};

}  // namespace mintree::bins
