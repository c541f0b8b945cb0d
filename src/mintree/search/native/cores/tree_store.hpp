// The trees of one budget, looked up by "gets all of this set right". There is a test for each row.
#pragma once

#include <cstdint>
#include <vector>

#include "cores/directions.hpp"
#include "cores/fact.hpp"
#include "cores/sieve.hpp"

namespace mintree::cores {

template <int Width>
class TreeStore {
  using Set = Rows<Width>;

 public:
  struct Entry {
    Set right;
    Root root;
  };

  TreeStore(const Directions<Width>& data, std::int64_t most_sets, StoreAccount& account)
      : data_(data),
        sieve_(data.rows(), true, most_sets, sizeof(Entry) + heap_bytes<Width>(data.rows()), account) {}

  void add(const Entry& tree) {
    const auto place = sieve_.add();
    if (!place.block) return;
    if (place.slot == 0) place.block->clear();
    place.block->push_back(tree);
    (data_.all() - tree.right).each([&](int row) { sieve_.flip(row, place.slot); });
  }

  const Entry* find(const Set& s, std::size_t* scratch) const {
    int count = 0;
    s.each([&](int row) { scratch[count++] = row; });
    const Entry* found = nullptr;
    sieve_.each_passing(scratch, count, [&](const std::vector<Entry>& block, int slot) {
      found = &block[slot];
      return true;
    });
    return found;
  }

 private:
  const Directions<Width>& data_;
  Sieve<std::vector<Entry>> sieve_;
};

}  // namespace mintree::cores
