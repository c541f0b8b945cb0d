// The answers for one budget and least leaf, found by their set of rows, or by a set that is like it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bins/answer.hpp"
#include "common/rows.hpp"

namespace mintree::bins {

struct Set {
  std::vector<Word> words;  // a bit for each row of the table
  Cost weight = 0;          // as a cost
};

class Store {
 public:
  std::size_t bytes() const {
    return words_.capacity() * sizeof(Word) + slots_.capacity() * sizeof(Slot) +
           answers_.capacity() * (sizeof(Answer) + sizeof(Summary)) + shape_bytes_;
  }

  const Answer* find(const Set& set) const {
    if (slots_.empty()) return nullptr;
    const Slot slot = slots_[position(set, hash(set))];
    return slot.entry ? &answers_[slot.entry - 1] : nullptr;
  }

  // A set that is already here gets a new entry, which makes it recent again.
  void add(const Set& set, const Answer& answer) {
    if (2 * answers_.size() >= slots_.size()) grow();
    const std::uint32_t key = hash(set);
    slots_[position(set, key)] = {key, static_cast<std::uint32_t>(answers_.size() + 1)};
    words_.insert(words_.end(), set.words.begin(), set.words.end());
    answers_.push_back(answer);
    summaries_.push_back({answer.low, set.weight});
    shape_bytes_ += taken_by(answer.shape).size * (sizeof(Branch) + 32);
  }

  // Raises `low` by the latest entries, as far as `enough`. Adding rows to a set never lowers its least cost,
  // and removing a row lowers it by at most what that row costs when it is wrong.
  Cost similarity_bound(const Set& set, Cost low, Cost enough, std::size_t entries,
                        auto&& cost_outside) const {
    const std::size_t oldest = summaries_.size() - std::min(entries, summaries_.size());
    for (std::size_t i = summaries_.size(); i-- > oldest && low < enough;) {
      const Summary other = summaries_[i];
      if (other.low - std::max<Cost>(0, other.weight - set.weight) > low)
        low = std::max(low, other.low - cost_outside(&words_[i * set.words.size()], other.low - low));
    }
    return low;
  }

 private:
  struct Slot {
    std::uint32_t key = 0, entry = 0;  // entries count from 1
  };
  struct Summary {
    Cost low, weight;
  };

  static std::uint32_t hash(const Set& set) {
    Word mixed = 0;
    for (const Word word : set.words) mixed = (mixed ^ (mixed >> 32) ^ word) * 0x9E3779B97F4A7C15;
    return ((mixed ^ (mixed >> 32)) * 0x9E3779B97F4A7C15) >> 32;
  }

  // The slot of `set`, or the empty one that it would take.
  std::size_t position(const Set& set, std::uint32_t key) const {
    const auto holds = [&](Slot slot) {
      return slot.key == key &&
             std::equal(set.words.begin(), set.words.end(), &words_[(slot.entry - 1) * set.words.size()]);
    };
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = key & mask;
    while (slots_[at].entry && !holds(slots_[at])) at = (at + 1) & mask;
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
  std::size_t shape_bytes_ = 0;  // as if no tree shared a branch
};

}  // namespace mintree::bins
