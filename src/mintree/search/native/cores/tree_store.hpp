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
    if (!place) return;
    if (place->block == blocks_.size()) blocks_.emplace_back();
    if (place->slot == 0) blocks_[place->block].clear();
    blocks_[place->block].push_back(tree);
    (data_.all() - tree.right).each([&](int row) { sieve_.flip(row, place->slot); });
  }

  const Entry* find(const Set& s, std::size_t* scratch) const {
    int count = 0;
    s.each([&](int row) { scratch[count++] = row; });
    const Entry* found = nullptr;
    sieve_.each_passing(scratch, count, [&](int block, int slot) {
      found = &blocks_[block][slot];
      return true;
    });
    return found;
  }

 private:
  const Directions<Width>& data_;
  Sieve sieve_;
  std::vector<std::vector<Entry>> blocks_;
};

}  // namespace mintree::cores
