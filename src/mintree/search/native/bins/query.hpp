// What the search asks about a set of rows, and how precisely it wants the answer.
#pragma once

#include <algorithm>

#include "driver/context.hpp"

namespace mintree::bins {

using Answer = AnswerWith<Shape>;

// The last steps of a proof are the dearest, and most callers can do without them: a threshold that is far
// from the best stays so if its bound is a little loose.
struct Precision {
  Cost limit = kEndless;  // no bound above this is of use
  Cost need = kEndless;   // the bound may give up a share of what the cost exceeds this by
  Cost slack = 0;         // and this much in any case
  double share = 0;

  // The bound to prove, when the best tree so far has this cost. Only trees below it are looked for.
  Cost cutoff(Cost cost) const {
    const Cost spare = cost > need ? static_cast<Cost>(static_cast<double>(cost - need) * share) : 0;
    // A bound just short of the limit would cost the caller another cut, so one that is near must reach it.
    return cost - (slack + spare) / 2 >= limit ? limit : cost - slack - spare;
  }
  bool is_met_by(const Answer& answer) const { return answer.low >= cutoff(answer.cost); }
};

// The share of a cut's distance from the cutoff that the bound of one side may give up. It is less for the
// side that is solved first, when the distance is only a guess. Both were chosen by measuring.
inline constexpr double kShare = 0.2, kFirstShare = 0.1;

inline double tolerated_share(const Switches& switches) { return switches[kTolerance] ? kShare : 0; }

// For all of a set's rows within a smaller budget. That also bounds the sides of the set's cuts, which lack
// some of the rows, so a bound beyond the cutoff is of use.
inline Precision beyond(Cost cutoff, const Switches& switches) {
  return {
      .limit = std::min(kEndless, cutoff + cutoff / 2), .need = cutoff, .share = tolerated_share(switches)};
}

struct Query {
  Budget budget;
  MinLeaf min_leaf;
  Precision precision;
  bool may_round = false;  // large weights, which leaves the bound a little short of the cutoff
};

}  // namespace mintree::bins
