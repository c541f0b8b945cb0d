// The bounds that recent boxes ended with, for every side of every cut.
//
// If S is much like T, each side of a cut of S is even more like the same side of T, so the similarity bound
// hands down all of T's bounds at once.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "bitsets/node.hpp"

namespace mintree::bitsets {

class Cousins {
 public:
  static constexpr std::size_t kFewestCuts = 4;  // no more open cuts than this are not worth it

  Cousins(const Data& data, std::size_t bytes)
      : data_(data),
        spare_(bytes / (sizeof(Chunk) * data.words + 2 * sizeof(Cost) * data.cut_count() + 64)) {}

  // `low` is the bound for the whole subset.
  void add(Node& at, Cost low) {
    for (int which = 0; which <= !at.is_even(); ++which)
      if (at.bounds(which).budget.size > 1) add(at.subset, at.bounds(which), low);
  }

  // Returns how many open cuts it closes.
  int hand_down(Node& at) {
    dense_.assign(data_.words, 0);
    for (const auto [bits, index] : at.subset.box().chunks) dense_[index] = bits;
    for (int which = 0; which <= !at.is_even(); ++which) {
      if (at.bounds(which).budget.size < 2) continue;
      nearest_.clear();
      for (const Cousin& cousin : rings_[at.bounds(which).budget].cousins)
        nearest_.emplace_back(data_.most_cost(weigh(cousin.chunks, dense_.data(), ~Word{0})) - cousin.low,
                              &cousin);
      const auto end = nearest_.begin() + std::min(nearest_.size(), kUsed);
      std::partial_sort(nearest_.begin(), end, nearest_.end());
      for (auto near = nearest_.begin(); near != end; ++near) hand_down(*near->second, at, at.bounds(which));
    }
    const std::size_t before = at.order.size();
    at.drop_closed();
    return static_cast<int>(before - at.order.size());
  }

 private:
  static constexpr std::size_t kKept = 128, kUsed = 2;  // for each budget, and for each subset

  struct Cousin {
    Chunks chunks;
    Cost low = 0;
    std::vector<Cost> lows;  // by literal of the table
  };

  struct Ring {
    std::vector<Cousin> cousins;
    std::size_t next = 0;
  };

  Cost weigh(const Chunks& chunks, const Word* mask, Word flip) const {
    return data_.weigher.weigh(
        static_cast<int>(chunks.size()),
        [&](int i) { return chunks[i].bits & (mask[chunks[i].index] ^ flip); },
        [&](int i) { return chunks[i].index; });
  }

  void add(Subset& subset, const Bounds& bounds, Cost low) {
    Ring& ring = rings_[bounds.budget];
    if (ring.cousins.size() < kKept && spare_) {
      --spare_;
      ring.next = ring.cousins.size();
      ring.cousins.emplace_back();
    }
    if (ring.cousins.empty()) return;
    Cousin& cousin = ring.cousins[ring.next++ % ring.cousins.size()];
    cousin.chunks = subset.box().chunks;
    cousin.low = low;
    cousin.lows.resize(2 * data_.cut_count());
    for (int cut = 0; cut < data_.cut_count(); ++cut) {
      const Literal left = subset.packed->literals[cut];
      cousin.lows[2 * cut] = left < 0 ? 0 : bounds.ranges[left].low;
      cousin.lows[2 * cut + 1] = left < 0 ? 0 : bounds.ranges[left ^ 1].low;
    }
  }

  void hand_down(const Cousin& cousin, const Node& at, Bounds& bounds) {
    lost_.clear();
    for (const auto [bits, index] : cousin.chunks)
      if (bits & ~dense_[index]) lost_.push_back({bits & ~dense_[index], index});
    const Cost lost = weigh(lost_, dense_.data(), ~Word{0});
    for (const auto& entry : at.order) {
      const int cut = cut_of(entry.second), origin = at.subset.packed->origins[cut];
      const Cost left = weigh(lost_, data_.column(origin), 0);
      bounds.raise(2 * cut, cousin.lows[2 * origin] - data_.most_cost(left));
      bounds.raise(2 * cut + 1, cousin.lows[2 * origin + 1] - data_.most_cost(lost - left));
    }
  }

  const Data& data_;
  std::size_t spare_;  // cousins that there is still room for
  std::map<Budget, Ring> rings_;
  Bits dense_;  // the subset's rows
  Chunks lost_;
  std::vector<std::pair<Cost, const Cousin*>> nearest_;
};

}  // namespace mintree::bitsets
