// What the search remembers: a store for each budget, within a limit on their bytes.
#pragma once

#include <algorithm>
#include <map>

#include "errors/store.hpp"

namespace mintree::errors {

class Memory {
 public:
  // A store that doubles holds three times its bytes for a moment.
  explicit Memory(std::size_t bytes) : most_bytes_(std::min(bytes / 3, kMostBytes)) {}

  const Store& operator[](Budget budget) { return stores_[budget]; }

  // Forgetting is always safe. The largest store goes first: its answers are the cheapest to find again.
  void add(Budget budget, const Set& set, int weight, const Answer& answer) {
    Store& store = stores_[budget];
    bytes_ -= store.bytes();
    store.add(set, weight, answer);
    bytes_ += store.bytes();
    while (bytes_ > most_bytes_) {
      Store& largest = std::max_element(stores_.begin(), stores_.end(), [](const auto& a, const auto& b) {
                         return a.second.bytes() < b.second.bytes();
                       })->second;
      bytes_ -= largest.bytes();
      largest = Store();
    }
  }

 private:
  static constexpr std::size_t kMostBytes = std::size_t{1} << 32;  // keeps entry numbers within 32 bits

  std::map<Budget, Store> stores_;
  std::size_t most_bytes_, bytes_ = 0;
};

}  // namespace mintree::errors
