// Chooses how many bins a column gets. Narrow bins cost passes over the grid, and wide ones cost reading
// rows. Which is dearer depends on how close the cuts come to the cutoff, so the search counts both and keeps
// them in balance. It counts work, not time, so that a run can be repeated.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace mintree::bins {

// In processor cycles, roughly. The factors at the places that count it were measured with a profiler.
struct Work {
  std::int64_t updated = 0;  // passes over a column's histograms: grows with both kinds of bins
  std::int64_t swept = 0;    // passes over one histogram: grows with the bins
  std::int64_t read = 0;     // rows read inside a bin
  std::int64_t stepped = 0;  // rows moved inside a coarse bin

  std::int64_t total() const { return updated + swept + read + stepped; }
};

// The numbers of a column's bins and coarse bins, as multiples of the root of its changes of class.
struct Resolution {
  double fine, coarse;
};

inline constexpr Resolution kFirstResolution{1, 0.6}, kSeldomUsedResolution{0.6, 0.2};

class Tuner {
 public:
  explicit Tuner(Resolution first) : used_(first), wanted_(first) {}

  // The resolution for a view of this many values.
  Resolution start(std::size_t values) {
    load_work_ = kLoadWork * static_cast<std::int64_t>(values);
    is_stale_ = false;
    return used_ = wanted_;
  }

  // Learns from the work, and clears it, once there is enough.
  void weigh(Work& work) {
    if (work.total() < std::max(kLeastWork, load_work_)) return;
    // Twice the bins more than halve the rows read, so the best balance leans their way.
    wanted_.fine =
        std::clamp(used_.fine * step(3 * work.read / 2, work.updated + work.swept), kLeast.fine, kMost.fine);
    wanted_.coarse = std::clamp(used_.coarse * step(2 * work.stepped, work.updated), kLeast.coarse,
                                std::min(wanted_.fine, kMost.coarse));
    is_stale_ = apart(wanted_.fine, used_.fine) + apart(wanted_.coarse, used_.coarse) > kStaleDistance;
    work = {};
  }

  // Whether a better resolution would pay for loading the view again.
  bool is_stale() const { return is_stale_; }

 private:
  static constexpr std::int64_t kLoadWork = 400, kLeastWork = 2'000'000;  // for each value, and in all
  static constexpr Resolution kLeast{0.3, 0.1}, kMost{6, 1.5};
  static constexpr double kDamping = 0.3, kLeastStep = 0.6, kMostStep = 1.6;  // so that it does not oscillate
  static constexpr double kStaleDistance = 0.35;                              // a factor of about 1.4

  static double apart(double a, double b) { return std::abs(std::log(a / b)); }
  static double step(std::int64_t on_rows, std::int64_t on_bins) {
    const double ratio = static_cast<double>(on_rows + 1) / static_cast<double>(on_bins + 1);
    return std::clamp(std::pow(ratio, kDamping), kLeastStep, kMostStep);
  }

  Resolution used_, wanted_;
  std::int64_t load_work_ = 0;
  bool is_stale_ = false;
};

}  // namespace mintree::bins
