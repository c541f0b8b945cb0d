// The answers for one budget, found by their set of rows, or by a set that is like it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "errors/answer.hpp"

namespace mintree::errors {

class Store {
 public:
  std::size_t bytes() const {
    return words_.capacity() * sizeof(Word) + answers_.capacity() * (sizeof(Answer) + sizeof(Summary)) +
           slots_.capacity() * sizeof(Slot);
  }

  const Answer* find(const Set& set) const {
    if (slots_.empty()) return nullptr;
    const Slot slot = slots_[position(set, hash(set))];
    return slot.entry ? &answers_[slot.entry - 1] : nullptr;
  }

  // A set that is already here gets a new entry, which makes it recent again.
  void add(const Set& set, int weight, const Answer& answer) {
    if (2 * answers_.size() >= slots_.size()) grow();
    const std::uint32_t key = hash(set);
    slots_[position(set, key)] = {key, static_cast<std::uint32_t>(answers_.size() + 1)};
    for (int i = 0; i < set.width(); ++i) words_.push_back(set.word(i));
    answers_.push_back(answer);
    summaries_.push_back({answer.low, weight});
  }

  // Raises `low` by the latest entries, as far as `enough`. Adding rows to a set never lowers its fewest
  // errors, and removing a row lowers them by at most its weight.
  int similarity_bound(const Data& data, const Set& set, int weight, int low, int enough,
                       std::size_t entries) const {
    const std::size_t oldest = summaries_.size() - std::min(entries, summaries_.size());
    for (std::size_t i = summaries_.size(); i-- > oldest && low < enough;) {
      const Summary other = summaries_[i];
      if (other.low - std::max(0, other.weight - weight) > low)
        low = std::max(low, other.low - data.weight_outside(&words_[i * set.width()], set));
    }
    return low;
  }

 private:
  struct Slot {
    std::uint32_t key = 0, entry = 0;  // entries count from 1
  };
  struct Summary {
    int low, weight;
  };

  static std::uint32_t hash(const Set& set) {
    Word mixed = 0;
    for (int i = 0; i < set.width(); ++i) mixed = (mixed ^ (mixed >> 32) ^ set.word(i)) * 0x9E3779B97F4A7C15;
    return ((mixed ^ (mixed >> 32)) * 0x9E3779B97F4A7C15) >> 32;
  }

  bool holds(Slot slot, const Set& set) const {
    const Word* const words = &words_[static_cast<std::size_t>(slot.entry - 1) * set.width()];
    for (int i = 0; i < set.width(); ++i)
      if (words[i] != set.word(i)) return false;
    return true;
  }

  // The slot of `set`, or the empty one that it would take.
  std::size_t position(const Set& set, std::uint32_t key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = key & mask;
    while (slots_[at].entry && !(slots_[at].key == key && holds(slots_[at], set))) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    std::vector<Slot> larger(std::max<std::size_t>(16, 2 * slots_.size()));
    const std::size_t mask = larger.size() - 1;
    for (const Slot slot : slots_) {
      if (!slot.entry) continue;
      std::size_t at = slot.key & mask;
      while (larger[at].entry) at = (at + 1) & mask;
      larger[at] = slot;
    }
    slots_ = std::move(larger);
  }

  std::vector<Slot> slots_;
  std::vector<Word> words_;
  std::vector<Answer> answers_;
  std::vector<Summary> summaries_;
};

}  // namespace mintree::errors
