// What the search remembers: a store for each kind of question, within a limit on their bytes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "bins/store.hpp"
#include "bins/view.hpp"

namespace mintree::bins {

class Memory {
 public:
  // A store that doubles holds three times its bytes for a moment.
  Memory(const Problem& problem, const Switches& switches, std::size_t bytes, Counters& counters)
      : problem_(problem),
        switches_(switches),
        counters_(counters),
        most_bytes_(std::min(bytes / 3, kMostBytes)),
        is_plain_(std::ranges::all_of(problem.weights, [](std::int64_t weight) { return weight == 1; })) {}

  Set set_of(const View& view, std::span<const View::Item> items) const {
    Set set{std::vector<Word>(words_for(problem_.table.rows))};
    for (const View::Item item : items) {
      const unsigned id = view.rows[item.row].id;
      set.words[id / kWordBits] |= Word{1} << (id % kWordBits);
      set.weight += view.rows[item.row].weight;
    }
    set.weight *= problem_.error_cost;
    return set;
  }

  // Adds what is known about `set` to `answer`.
  void recall(const Set& set, const Ask& ask, Answer& answer) {
    if (const Answer* known =
            switches_.error_cache && keeps(ask) ? stores_[{ask.budget, ask.least}].find(set) : nullptr) {
      const Cost low = std::max(answer.low, known->low);
      if (known->cost < answer.cost) answer = *known;
      answer.low = low;
      counters_.error_cache += answer.meets(ask.aim);
    }
    if (!switches_.similarity_bound || answer.meets(ask.aim)) return;
    // The dearer a search would be, the further back it pays to look.
    const std::size_t entries = ask.budget.depth < 2 ? 32 : ask.budget.depth == 2 ? 192 : 2048;
    // Only bounds without a least leaf carry over to other sets.
    answer.low = stores_[{ask.budget, MinLeaf{}}].similarity_bound(
        set, answer.low, ask.aim.bar(answer.cost), entries,
        [&](const Word* words, Cost enough) { return cost_outside(words, set, enough); });
    counters_.similarity_bound += answer.meets(ask.aim);
  }

  // Forgetting is always safe. The largest store goes first: its answers are the cheapest to find again.
  void add(const Set& set, const Ask& ask, const Answer& answer) {
    if (!keeps(ask)) return;
    Store& store = stores_[{ask.budget, ask.least}];
    bytes_ -= store.bytes();
    store.add(set, answer);
    bytes_ += store.bytes();
    while (bytes_ > most_bytes_) {
      Store& largest = std::ranges::max_element(stores_, {}, [](const auto& entry) {
                         return entry.second.bytes();
                       })->second;
      bytes_ -= largest.bytes();
      largest = Store();
    }
  }

 private:
  static constexpr std::size_t kMostBytes = std::size_t{1} << 32;  // keeps entry numbers within 32 bits

  bool keeps(const Ask& ask) const {
    return (switches_.error_cache || switches_.similarity_bound) &&
           (!ask.least.binds() || ask.least == problem_.min_leaf);
  }

  // Of the rows that `words` holds and `set` lacks; or any cost of at least `enough`.
  Cost cost_outside(const Word* words, const Set& set, Cost enough) const {
    std::int64_t weight = 0;
    const std::size_t size = set.words.size();
    for (std::size_t i = 0; i < size && weight * problem_.error_cost < enough;) {
      if (is_plain_) {
        for (const std::size_t end = std::min(size, i + 16); i < end; ++i)
          weight += std::popcount(words[i] & ~set.words[i]);
      } else {
        for (Word rest = words[i] & ~set.words[i]; rest; rest &= rest - 1)
          weight += problem_.weights[i * kWordBits + std::countr_zero(rest)];
        ++i;
      }
    }
    return weight * problem_.error_cost;
  }

  const Problem& problem_;
  const Switches& switches_;
  Counters& counters_;
  std::map<std::pair<Budget, MinLeaf>, Store> stores_;
  std::size_t most_bytes_, bytes_ = 0;
  bool is_plain_;
};

}  // namespace mintree::bins
