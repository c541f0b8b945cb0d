// Decides directly whether one cut classifies a set of rows.
//
// Start with a row of each class. While some direction has all of the core's first class before its second,
// look for a row of the set that spoils that direction, and add it. If there is none, the direction is the
// answer. If no direction is left, no cut separates the core.
#pragma once

#include <bit>
#include <vector>

#include "common/directions.hpp"
#include "cores/fact.hpp"

namespace mintree::cores {

template <int Width>
class OneCut {
  using Set = Rows<Width>;
  using Lanes = typename Directions<Width>::Lanes;

 public:
  explicit OneCut(const Directions<Width>& data) : data_(data), grown_(data.rows()) {}

  // `s` has more than one class.
  void decide(const Set& s, const Set& liked, Fact<Width>& out) {
    const int first = grown_[0] = pick(s, liked);
    const Set& early_class = data_.class_of(first);
    const Set early = s & early_class, late = s - early_class;
    const int second = grown_[1] = pick(late, liked);
    const Set& late_class = data_.class_of(second);
    int size = 2;
    if (!late.within(late_class)) {
      grown_[size++] = pick(late - late_class, liked);  // two leaves cannot hold three classes
      return refute(size, out);
    }
    for (int at = 0; at < data_.stride(); at += Lanes::kLanes) {
      auto last_early = Lanes::load(data_.ranks(first) + at),
           first_late = Lanes::load(data_.ranks(second) + at);
      const auto include = [&](int row) {
        // A row of the other class is masked to a value that changes nothing, which spares a branch.
        const auto is_early =
            typename Lanes::Vector{} - static_cast<typename Directions<Width>::Rank>(early.has(row));
        const auto ranks = Lanes::load(data_.ranks(row) + at);
        last_early = Lanes::max(last_early, ranks & is_early);
        first_late = Lanes::min(first_late, ranks | is_early);
      };
      for (int i = 2; i < size; ++i) include(grown_[i]);
      while (const unsigned open = Lanes::mask(last_early < first_late)) {
        const int lane = std::countr_zero(open), direction = at + lane, end = last_early[lane] + 1;
        const Set left = data_.prefix(data_.all(), direction, end);
        // Best is a row that closes the direction at once; next, one that moves the cut.
        Set wrong = (early - data_.prefix(early, direction, first_late[lane])) | (late & left);
        if (!wrong.any()) wrong = early - left;
        if (!wrong.any()) {
          out.fits = true;
          out.rows = (early_class & left) | (late_class - left);
          out.root = {.direction = direction, .end = end};
          return;
        }
        include(grown_[size++] = pick(wrong, liked));
      }
    }
    refute(size, out);
  }

 private:
  void refute(int size, Fact<Width>& out) const {
    out.fits = false;
    out.rows = data_.none();
    for (int i = 0; i < size; ++i) out.rows.add(grown_[i]);
  }

  const Directions<Width>& data_;
  std::vector<int> grown_;
};

}  // namespace mintree::cores
