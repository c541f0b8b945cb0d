// Simulated annealing over trees. A kernel supplies the moves, and the `State` that holds a tree.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/random.hpp"
#include "common/stop.hpp"

namespace mintree {

// The temperature falls from hot to cold over and over, so that no length of run has to be known.
struct Schedule {
  double hot = 0, cold = 0;
  int least_moves = 1, least_moves_per_cut = 0;  // in one cycle of cooling
  double growth = 1;                             // of each cycle over the last
  bool returns_to_best = false;                  // at the start of each cycle
};

template <class State>
class Annealer {
 public:
  explicit Annealer(Schedule schedule) : schedule_(schedule) {}
  Annealer(const Annealer&) = delete;  // the parts of a kernel's annealer refer to each other
  virtual ~Annealer() = default;

  std::int64_t moves() const { return moves_; }
  std::int64_t improvements() const { return improvements_; }

 protected:
  static constexpr double kNever = HUGE_VAL;  // the worsening of a move that must not be taken

  // Prepares a move, and returns how much worse it would make `current_`, on the scale of the temperature.
  virtual double propose(Stop& stop) = 0;
  virtual void accept(Stop& stop) = 0;
  virtual bool beats_best() const = 0;

  // A move that worsens the tree is taken with probability exp(-worsening / temperature).
  void anneal_while(auto&& goes_on, Stop& stop) {
    while (goes_on()) {
      stop.tick();
      if (moves_ == cycle_end_) start_cycle();
      const double heat = static_cast<double>(cycle_end_ - moves_++) / static_cast<double>(cycle_moves_);
      const double temperature = std::lerp(schedule_.cold, schedule_.hot, heat), worsening = propose(stop);
      if (worsening > -temperature * std::log(1 - random_.fraction())) continue;
      accept(stop);
      if (!beats_best()) continue;
      best_ = current_;
      ++improvements_;
    }
  }

  State current_, best_;
  Random random_;

 private:
  void start_cycle() {
    if (schedule_.returns_to_best) current_ = best_;
    cycle_moves_ = std::max<std::int64_t>(
        std::llround(schedule_.growth * static_cast<double>(cycle_moves_)),
        schedule_.least_moves + std::int64_t{schedule_.least_moves_per_cut} * current_.size);
    cycle_end_ = moves_ + cycle_moves_;
  }

  Schedule schedule_;
  std::int64_t moves_ = 0, improvements_ = 0, cycle_end_ = 0, cycle_moves_ = 0;
};

}  // namespace mintree
