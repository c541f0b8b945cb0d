// The state that the search for an ensemble shares with the search for its last tree.
#pragma once

#include <cstdint>

#include "ensembles/open_cuts.hpp"

namespace mintree::ensembles {

struct Switches {
  bool core_store, tree_store, pooling, interior, liked_rows, vote_store, lookahead;
};

struct Counters {
  std::int64_t nodes = 0, tree_nodes = 0;  // the states of the ensemble, and the steps of OneTree
  std::int64_t core_store = 0, tree_store = 0, interior = 0, vote_store = 0, lookahead = 0;
};

template <int Width>
struct Context {
  Context(const Table& rows, Switches switches, std::size_t memory, Stop first_stop)
      : stop(std::move(first_stop)), table(rows, stop), on(switches), store_bytes_left(memory / 2) {}

  OpenCuts<Width> all_cuts() { return {table, stack, on.pooling}; }

  void tick() { stop.tick(table.blocks() + table.none().width() / 4); }

  Stop stop;
  TwoClasses<Width> table;
  Switches on;
  std::int64_t store_bytes_left;
  Counters counters;
  RangeStack<Width> stack;
};

}  // namespace mintree::ensembles
