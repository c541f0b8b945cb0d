// Finds a lower bound on the number of leaves that one class needs.
//
// Each leaf of a perfect tree is a pure box. Give the rows weights: if no pure box holds a k-th of the total,
// then k leaves cannot hold all rows. Any weights will do, so only a subset of the rows, the window, has any.
// After each round, the window drops the rows without weight, and takes in those that its boxes cover least.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "boxes/round.hpp"

namespace mintree::boxes {

class ClassLeaves {
 public:
  // `rows` are those of the class, the likeliest to need a leaf first.
  ClassLeaves(const Table& table, const std::vector<int>& rows) : table_(table) {
    for (const int row : rows) {
      const double bias = kMostBias * static_cast<double>(waiting_.size()) / static_cast<double>(rows.size());
      waiting_.push_back({.number = row, .bias = bias, .cover = bias});
    }
  }
  ClassLeaves(const ClassLeaves&) = delete;  // its parts refer to each other

  int bound() const { return bound_; }
  std::int64_t spent() const { return effort_.spent; }

  void advance(Stop& stop) {
    effort_.stop = &stop;
    if (!round_) {
      take_waiting(1);
      round_ = std::make_unique<Round>(make_window(rows_), std::vector{1.0}, random_, effort_);
    }
    if (round_->improve()) return;
    prove();
    next_round();
  }

 private:
  // Measured on tables of 500 to 5,000 rows.
  static constexpr double kMostBias = 0.3;      // the cover credited to the row furthest from other classes
  static constexpr double kDecay = 0.9;         // of the cover of a row that waits to be measured
  static constexpr double kLightWeight = 0.05;  // a row of no price leaves the window below this weight
  static constexpr double kGrowth = 0.3;        // of the window in each round, beside kLeastGrowth rows
  static constexpr double kKeptPrice = 0.5;     // an unused box goes on to the next round above this price
  static constexpr double kLongestStep = 0.7;   // the share of the way to the estimate that a proof attempts
  static constexpr double kStepGrowth = 1.5;    // of that share, after a proof
  static constexpr double kLeastGain = 0.01;    // by which the estimate must exceed the bound for an attempt
  static constexpr int kLeastGrowth = 4, kGone = -1;

  struct Row {
    int number;
    double bias;   // grows with its distance from other classes, so that near rows enter the window first
    double cover;  // the bias, plus the shares of the boxes that could take the row
  };

  // Tries to raise the bound a step towards the round's estimate, with a third of all effort. The step
  // shrinks when the effort runs out, and grows after each proof.
  void prove() {
    const std::int64_t start = effort_.spent, end = start + (start - proving_) / 2 - proving_;
    while (bound_ + kLeastGain < round_->estimate() && end - effort_.spent >= 2 * failed_effort_) {
      const std::int64_t allowed = end - effort_.spent;
      const int leaves = bound_ + static_cast<int>((round_->estimate() - bound_) * step_);
      const BoxSearch search = round_->refute(leaves, allowed);
      if (!search.found.empty()) continue;
      if (!search.is_complete) {
        if (leaves == bound_) failed_effort_ = std::max<std::int64_t>(1, allowed);
        step_ /= 2;
        break;
      }
      assert(leaves >= bound_);
      bound_ = leaves + 1;
      step_ = std::min(kLongestStep, kStepGrowth * step_);
    }
    proving_ += effort_.spent - start;
  }

  Window make_window(std::span<const Row> rows) {
    effort_.spend(1 + std::int64_t{table_.rows} * table_.columns / 6);
    std::vector<int> numbers;
    for (const Row& row : rows) numbers.push_back(row.number);
    return {table_, numbers};
  }

  void take_waiting(int count) {
    rows_.insert(rows_.end(), waiting_.begin(), waiting_.begin() + count);
    waiting_.erase(waiting_.begin(), waiting_.begin() + count);
  }

  void next_round() {
    CoverProgram& program = round_->program();
    program.solve(effort_);
    const int measured = sort_waiting();
    std::vector<double> weights;
    std::vector<int> positions;
    for (int at = 0; Row row : std::exchange(rows_, {})) {
      const double weight = round_->weights()[at];
      const bool stays = program.prices()[at++] > CoverProgram::kNegligible || weight > kLightWeight;
      positions.push_back(stays ? std::ssize(rows_) : kGone);
      if (stays) weights.push_back(weight);
      row.cover = 1 + row.bias;
      (stays ? rows_ : waiting_).push_back(row);
    }
    const int kept = std::ssize(rows_);
    take_waiting(std::min({measured, kMostRows - kept, kLeastGrowth + static_cast<int>(kept * kGrowth)}));
    weights.resize(rows_.size());

    const std::vector<Set> boxes = boxes_to_keep(positions);
    round_ = std::make_unique<Round>(make_window(rows_), weights, random_, effort_);
    std::vector<double> newest_first(rows_.size());
    for (int at = 0; double& weight : newest_first) weight = (at++ < kept ? 0 : 1) + random_.fraction();
    HeavyBoxes filler(round_->window(), newest_first, effort_);
    for (const Set& box : boxes) round_->program().add(filler.fill(box));
  }

  // The boxes that are worth taking to the next window, in which the rows have new `positions`.
  std::vector<Set> boxes_to_keep(const std::vector<int>& positions) const {
    std::vector<Set> boxes;
    const auto carry = [&](const Set& box) {
      Set moved;
      box.each([&](int row) {
        if (positions[row] != kGone) moved.add(positions[row]);
      });
      if (moved.any() && std::ranges::find(boxes, moved) == boxes.end()) boxes.push_back(moved);
    };
    const CoverProgram& program = round_->program();
    program.each_in_use([&](const Set& box, double) { carry(box); });
    for (const Set& box : program.boxes())
      if (program.price(box) > kKeptPrice) carry(box);
    return boxes;
  }

  // Measures the cover of the rows that seem least covered, and returns how many. The cover of the others
  // decays, so that their turn comes.
  int sort_waiting() {
    const int measured = std::min<int>(kMostRows, std::ssize(waiting_));
    std::ranges::stable_sort(waiting_, {}, &Row::cover);
    if (measured) measure_cover(std::span(waiting_).first(measured));
    std::ranges::stable_sort(std::span(waiting_).first(measured), {}, &Row::cover);
    for (Row& row : std::span(waiting_).subspan(measured)) row.cover *= kDecay;
    return measured;
  }

  void measure_cover(std::span<Row> rows) {
    const Window &window = round_->window(), others = make_window(rows);
    for (Row& row : rows) row.cover = row.bias;
    round_->program().each_in_use([&](const Set& members, double share) {
      const Box box = window.box_of(members);
      Set fitting = others.all();
      int negative = 0;
      for (; negative < window.all_negatives() && fitting.any(); ++negative) {
        Set conflicts = fitting;
        const Rank* point = others.ranks(others.size() + negative);
        const auto keep_conflicts = [&](int direction) {
          return (conflicts -= others.before(others.cut(direction, point[direction]))).any();
        };
        if (window.each_direction_outside(window.ranks(window.size() + negative), box.data(), keep_conflicts))
          fitting -= conflicts;
      }
      effort_.spend(negative);
      fitting.each([&](int row) { rows[row].cover += share; });
    });
  }

  const Table& table_;
  std::vector<Row> rows_, waiting_;  // inside the window, and outside it
  std::unique_ptr<Round> round_;
  Random random_;
  Effort effort_;
  std::int64_t proving_ = 0, failed_effort_ = 0;  // effort spent on proofs; effort at which the last gave up
  double step_ = kLongestStep;
  int bound_ = 1;
};

}  // namespace mintree::boxes
