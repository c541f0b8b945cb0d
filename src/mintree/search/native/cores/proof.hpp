// Turns the logs of a search into the batches of a certificate; docs/formats.md has the format.
//
// A pass from the last lemma to the first keeps those that the conclusion rests on, and sees where each is
// used last. A pass forwards then gives each a slot for just that long, and groups lemmas of like shape.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "common/stop.hpp"
#include "cores/lemmas.hpp"

namespace mintree::cores {

// It holds nothing of the search, whose stores can so be freed before it is trimmed.
struct Proof {
  std::vector<LemmaLog> logs;  // by thread
  LemmaId conclusion = kNoLemma;
};

// `rows` and `hints` are matrices with a column for each lemma, which repeats its last entry to fill it.
struct Batch {
  Budget budget;
  std::vector<std::uint32_t> slots, rows, hints;
};

class TrimmedProof {
 public:
  TrimmedProof(Proof proof, Stop& stop) {
    if (proof.conclusion == kNoLemma) return;
    needed_.resize(proof.conclusion / kWordBits + 1);
    is_newly_needed(proof.conclusion);
    Lemma lemma;
    for (std::size_t word = needed_.size(); word-- > 0;)
      for (Word done = 0; needed_[word] != done;) {
        const Word rest = needed_[word] & ~done;
        done |= std::bit_floor(rest);
        const LemmaId id = word * kWordBits + std::bit_width(rest) - 1;
        proof.logs[id % proof.logs.size()].read(id, lemma);
        keep(id, lemma);
        stop.tick();
      }
    for (std::uint32_t count = 0; const Word word : needed_)
      needed_before_.push_back(std::exchange(count, count + std::popcount(word)));
    slot_of_.reserve(lemmas_);
  }

  std::size_t lemmas() const { return lemmas_; }
  std::size_t slots() const { return std::min(lemmas_, most_alive_ + kBlockLemmas); }

  // Has no slots once all lemmas are out.
  Batch next_batch() {
    if (next_ == block_.size()) read_block();
    if (block_.empty()) return {};
    const Entry& first = block_[next_];
    std::size_t end = next_, rows = 0, hints = 0, filled = 0;
    for (; end < block_.size() && block_[end].kind() == first.kind(); ++end) {
      const std::size_t more_rows = std::max<std::size_t>(rows, block_[end].rows),
                        more_hints = block_[end].hints;
      const std::size_t cells = (end + 1 - next_) * (more_rows + more_hints);
      filled += block_[end].rows + block_[end].hints;
      if (end > next_ && (cells > kBatchCells || cells - filled > kPaddingCells)) break;
      rows = more_rows;
      hints = more_hints;
    }
    const std::size_t count = end - next_;
    Batch batch{first.budget, Numbers(count), Numbers(count * rows), Numbers(count * hints)};
    for (std::size_t i = 0; i < count; ++i) {
      const Entry& entry = block_[next_++];
      const auto fill = [&](Numbers& matrix, std::size_t height, std::size_t from, std::size_t length) {
        for (std::size_t j = 0; j < height; ++j)
          matrix[j * count + i] = numbers_[from + std::min(j, length - 1)];
      };
      batch.slots[i] = entry.slot;
      fill(batch.hints, hints, entry.at, entry.hints);
      fill(batch.rows, rows, entry.at + entry.hints, entry.rows);
    }
    return batch;
  }

 private:
  using Numbers = std::vector<std::uint32_t>;
  static constexpr std::size_t kBlockLemmas = 1 << 18, kBlockNumbers = 1 << 24, kBatchCells = 1 << 18;
  static constexpr std::size_t kPaddingCells = 1 << 13;  // cost the checker about as much as another batch

  // A lemma of the block. Its round is later than those of its hints.
  struct Entry {
    std::uint32_t round;
    Budget budget;
    std::uint32_t hints, rows, slot, at;  // its hints and then its rows are in `numbers_`, from `at` on

    std::tuple<std::uint32_t, Budget, bool> kind() const { return {round, budget, hints > 0}; }
  };
  struct SlotOwner {
    std::uint32_t size, round;
  };

  bool is_newly_needed(LemmaId id) {
    const Word bit = Word{1} << id % kWordBits;
    Word& word = needed_[id / kWordBits];
    if (word & bit) return false;
    word |= bit;
    most_alive_ = std::max(most_alive_, ++alive_);
    return true;
  }

  void keep(LemmaId id, Lemma& lemma) {
    ++lemmas_;
    --alive_;
    kept_.push_record(lemma.row_steps.size() + lemma.hints.size() + 5, [&](auto&& push) {
      for (const std::uint32_t step : lemma.row_steps) push(step);
      std::uint32_t last_uses = 0;
      for (LemmaId& hint : lemma.hints)
        if (is_newly_needed(hint)) std::swap(hint, lemma.hints[last_uses++]);
      for (std::size_t i = lemma.hints.size(); i-- > 0;) push(id - lemma.hints[i]);
      push(last_uses);
      push(lemma.hints.size());
      push(lemma.budget.depth);
      push(lemma.budget.size);
      push(id);
    });
  }

  std::uint32_t slot_of(LemmaId id) const {
    const Word below = needed_[id / kWordBits] & ((Word{1} << id % kWordBits) - 1);
    return slot_of_[needed_before_[id / kWordBits] + std::popcount(below)];
  }

  // Lemmas change places within a block, so a slot that falls free in it waits for the next.
  void read_block() {
    free_.insert(free_.end(), leaving_.begin(), leaving_.end());
    leaving_.clear();
    numbers_.clear();
    block_.clear();
    next_ = 0;
    const std::uint32_t first_round = last_round_;
    while (block_.size() < kBlockLemmas && numbers_.size() < kBlockNumbers && kept_.open_record())
      read_entry(first_round);
    std::ranges::sort(block_, {},
                      [](const Entry& e) { return std::tie(e.round, e.budget, e.hints, e.rows); });
  }

  void read_entry(std::uint32_t first_round) {
    Entry& entry = block_.emplace_back();
    const LemmaId id = kept_.pop();
    entry.budget.size = kept_.pop();
    entry.budget.depth = kept_.pop();
    entry.round = first_round + entry.budget.size;
    entry.at = numbers_.size();
    by_size_.resize(kept_.pop());
    for (std::int64_t last_uses = kept_.pop(); std::uint64_t& key : by_size_) {
      const std::uint32_t slot = slot_of(id - kept_.pop());
      if (last_uses-- > 0) leaving_.push_back(slot);
      entry.round = std::max(entry.round, owners_[slot].round + 1);
      key = std::uint64_t{owners_[slot].size} << 32 | slot;
    }
    std::ranges::sort(by_size_, std::greater{});
    numbers_.insert(numbers_.end(), by_size_.begin(), std::ranges::unique(by_size_).begin());
    entry.hints = numbers_.size() - entry.at;
    for (std::uint32_t row = 0; kept_.record_has_more(); ++entry.rows) numbers_.push_back(row += kept_.pop());

    if (free_.empty()) {
      free_.push_back(owners_.size());
      owners_.emplace_back();
    }
    slot_of_.push_back(entry.slot = free_.back());
    free_.pop_back();
    owners_[entry.slot] = {static_cast<std::uint32_t>(entry.budget.size), entry.round};
    last_round_ = std::max(last_round_, entry.round);
  }

  std::vector<Word> needed_;  // a bit for each id
  Numbers needed_before_;     // for each word of those bits
  Spool kept_;
  std::size_t lemmas_ = 0, alive_ = 0, most_alive_ = 0;

  Numbers slot_of_;                // for each needed lemma so far
  std::vector<SlotOwner> owners_;  // by slot
  Numbers free_, leaving_, numbers_;
  std::vector<std::uint64_t> by_size_;
  std::vector<Entry> block_;
  std::size_t next_ = 0;
  std::uint32_t last_round_ = 0;
};

}  // namespace mintree::cores
