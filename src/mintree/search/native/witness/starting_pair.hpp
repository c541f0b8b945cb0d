// Finds the starting pair (Staus 2024, section 3.1): the two rows of different classes that the fewest cuts
// separate. As first witness and first dirty row, they give the root the fewest children.
#pragma once

#include <cstdint>

#include "witness/prefixes.hpp"

namespace mintree::witness {

struct Pair {
  std::int64_t cuts;
  int first, second;  // the second is kNone if there is no pair
};

// Any pair is sound, so on a large table only some rows are compared with all others.
template <int Width>
Pair closest_pair(const Prefixes<Width>& table, const Rows<Width>& rows, Stop& stop) {
  constexpr std::int64_t kMostSteps = 1 << 24;  // some tens of milliseconds
  const std::int64_t size = rows.count(), steps_per_row = size * table.blocks();
  const std::int64_t stride = 1 + size * steps_per_row / kMostSteps;
  Pair closest{0, rows.first(), kNone};
  std::int64_t seen = 0;
  Rows<Width> partners = rows;
  rows.each([&](int first) {
    if (seen++ % stride != 0) return;
    stop.tick(1 + steps_per_row / kStepsPerWork);
    partners.remove(first);
    (partners - table.class_of(first)).each([&](int second) {
      Pair pair{0, first, second};
      for (int block = 0; block < table.blocks(); ++block)
        pair.cuts += Prefixes<Width>::Lanes::total_excess(table.rank_blocks(first)[block],
                                                          table.rank_blocks(second)[block]);
      if (closest.second == kNone || pair.cuts < closest.cuts) closest = pair;
    });
  });
  return closest;
}

}  // namespace mintree::witness
