// Finds the pairs of rows of different classes that the fewest cuts separate. The closest is the starting
// pair (Staus 2024, section 3.1): as first witness and first dirty row, it gives the root the fewest
// children.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "witness/prefixes.hpp"

namespace mintree::witness {

struct Pair {
  std::int64_t cuts;
  int first, second;

  auto operator<=>(const Pair&) const = default;
};

// Up to `count` pairs, closest first; at least one if `rows` has two classes. Any pairs are sound, so on a
// large table only some rows are compared with all others.
template <int Width>
std::vector<Pair> close_pairs(const Prefixes<Width>& table, const Rows<Width>& rows, std::size_t count,
                              Stop& stop) {
  constexpr std::int64_t kMostSteps = 1 << 24;  // some tens of milliseconds
  const std::int64_t size = rows.count(), steps_per_row = size * table.blocks();
  const std::int64_t stride = 1 + size * steps_per_row / kMostSteps;
  std::vector<Pair> heap;
  std::int64_t seen = 0;
  Rows<Width> partners = rows;
  rows.each([&](int first) {
    if (seen++ % stride != 0) return;
    stop.tick(1 + steps_per_row / 256);
    partners.remove(first);
    (partners - table.class_of(first)).each([&](int second) {
      Pair pair{0, first, second};
      for (int block = 0; block < table.blocks(); ++block)
        pair.cuts += Prefixes<Width>::Lanes::total_excess(table.rank_blocks(first)[block],
                                                          table.rank_blocks(second)[block]);
      if (heap.size() == count) {
        if (pair.cuts >= heap.front().cuts) return;
        std::pop_heap(heap.begin(), heap.end());
        heap.pop_back();
      }
      heap.push_back(pair);
      std::push_heap(heap.begin(), heap.end());
    });
  });
  std::sort_heap(heap.begin(), heap.end());
  return heap;
}

}  // namespace mintree::witness
