// Row sets, looked up by "has no row in common with this one".
//
// A core refutes S if it is disjoint from the rows outside S; a tree serves S if its wrong rows are disjoint
// from S. Sets sit in a ring of blocks. Per row, a block has one bit for each of its sets, so one OR rules
// out hundreds.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "common/rows.hpp"
#include "common/simd.hpp"

namespace mintree::cores {

// What one thread's stores share: the memory that they may still take, and a tally of their effort.
struct StoreAccount {
  std::int64_t bytes_left = 0;
  std::int64_t reserve = bytes_left / 4;  // for the first blocks of budgets still to come, which matter most
  std::int64_t blocks_read = 0, evictions = 0;
};

template <int Width, class Note>
class Store {
  using Set = Rows<Width>;
  static constexpr int kBlockWords = 8, kBlockSets = kBlockWords * kWordBits;
  static constexpr int kBlockVectors = kBlockWords / Words::kLanes, kRowsPerStep = 8;

 public:
  struct Entry {
    Set rows;
    Note note;
  };

  Store(int rows, std::int64_t most_sets, StoreAccount& account)
      : rows_(rows), most_blocks_(std::max<std::int64_t>(2, most_sets / kBlockSets)), account_(account) {}

  void add(const Set& rows, Note note) {
    if ((blocks_.empty() || blocks_[newest_].entries.size() == kBlockSets) && !open_block()) return;
    Block& block = blocks_[newest_];
    const unsigned slot = block.entries.size();
    block.common = slot == 0 ? rows : block.common & rows;
    block.entries.push_back({rows, note});
    const Word bit = Word{1} << (slot % kWordBits);
    rows.each([&](int row) { block.holders[row].words[slot / kWordBits] |= bit; });
    block.unused.words[slot / kWordBits] &= ~bit;
  }

  // From the newest block that has a set disjoint from `avoid`, the one with the fewest rows outside `liked`.
  const Entry* find_disjoint(const Set& avoid, const Set& liked, std::vector<int>& scratch) const {
    int* const rows = scratch.data();
    int count = -1;
    for (int left = blocks_.size(), at = newest_; left > 0; --left, at = (at ? at : blocks_.size()) - 1) {
      const Block& block = blocks_[at];
      if (block.common.meets(avoid)) continue;
      if (count < 0) count = list(avoid, rows);
      ++account_.blocks_read;
      if (const Entry* found = search(block, rows, count, liked)) return found;
    }
    return nullptr;
  }

  static int scratch_size(int rows) { return rows + kWordBits; }

 private:
  struct alignas(kBlockWords * sizeof(Word)) Bits {
    std::array<Word, kBlockWords> words{};
  };
  struct Block {
    Bits unused;
    Set common;  // the rows that all its sets hold; they come from one part of the search, so there are many
    std::vector<Bits> holders;  // per row, and one more for padding that no set holds
    std::vector<Entry> entries;
  };

  int list(const Set& s, int* rows) const {
    int count = 0;
    for (int i = 0; i < s.width(); ++i) {
      const int end = count + std::popcount(s.word(i));
      for (Word rest = s.word(i); rest; count += kRowsPerStep)  // may overshoot, which spares branches
#pragma GCC unroll 8
        for (int step = 0; step < kRowsPerStep; ++step, rest &= rest - 1)
          rows[count + step] = i * kWordBits + std::countr_zero(rest);
      count = end;
    }
    std::fill_n(rows + count, kRowsPerStep, rows_);
    return count;
  }

  static const Entry* search(const Block& block, const int* rows, int count, const Set& liked) {
    Words::Vector out[kBlockVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kBlockVectors; ++v) out[v] = Words::load(&block.unused.words[v * Words::kLanes]);
    for (int i = 0; i < count; i += kRowsPerStep) {
      auto everywhere = ~Words::Vector{};
#pragma GCC unroll 8
      for (int v = 0; v < kBlockVectors; ++v) {
#pragma GCC unroll 8
        for (int step = 0; step < kRowsPerStep; ++step)
          out[v] |= Words::load(&block.holders[rows[i + step]].words[v * Words::kLanes]);
        everywhere &= out[v];
      }
      if (!Words::mask(everywhere != ~Words::Vector{})) return nullptr;
    }
    const Entry* best = nullptr;
    int least = std::numeric_limits<int>::max();
    unsigned words = 0;
    for (int v = 0; v < kBlockVectors; ++v)
      words |= Words::mask(out[v] != ~Words::Vector{}) << (v * Words::kLanes);
    for (; words; words &= words - 1) {
      const int word = std::countr_zero(words);
      for (Word left = ~out[word / Words::kLanes][word % Words::kLanes]; left; left &= left - 1) {
        const Entry* entry = &block.entries[word * kWordBits + std::countr_zero(left)];
        const int extra = (entry->rows - liked).count();
        best = extra <= least ? entry : best;
        least = std::min(least, extra);
      }
    }
    return best;
  }

  // A new block while size and memory allow, else the oldest. Forgetting costs time, but never an answer.
  [[gnu::noinline]] bool open_block() {
    const std::int64_t bytes =
        (rows_ + 1) * sizeof(Bits) + kBlockSets * (sizeof(Entry) + (Width == kAnyWidth ? rows_ / 8 + 32 : 0));
    if (std::ssize(blocks_) < most_blocks_ &&
        bytes + (blocks_.size() < 2 ? 0 : account_.reserve) <= account_.bytes_left) {
      account_.bytes_left -= bytes;
      newest_ = blocks_.size();
      blocks_.emplace_back().entries.reserve(kBlockSets);
    } else if (blocks_.empty()) {
      return false;
    } else {
      newest_ = (newest_ + 1) % blocks_.size();
      account_.evictions += kBlockSets;
    }
    Block& block = blocks_[newest_];
    block.unused.words.fill(~Word{0});
    block.holders.assign(rows_ + 1, {});
    block.entries.clear();
    return true;
  }

  int rows_, newest_ = 0;
  std::int64_t most_blocks_;
  StoreAccount& account_;
  std::vector<Block> blocks_;
};

}  // namespace mintree::cores
