// An inverted index that finds the stored sets which pass all of some tests.
//
// Sets sit in a ring of blocks. Per test, a block has one bit for each of its sets, so one AND rules out
// hundreds. What a test means, and how a block holds its sets, is up to the store.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/rows.hpp"
#include "common/simd.hpp"

namespace mintree::cores {

// What one thread's stores share: the memory that they may still take, and counts of their work.
struct StoreAccount {
  std::int64_t bytes_left = 0;
  std::int64_t reserve = bytes_left / 4;  // for the first blocks of budgets still to come, which matter most
  std::int64_t blocks_read = 0, evictions = 0;
};

inline constexpr int kLineBytes = 64;    // of the processor's cache
inline constexpr int kBlockSets = 512;   // their bits for one test fill a cache line
inline constexpr int kTestsPerStep = 8;  // applied between two checks for an empty result

class BitIndex {
  static constexpr int kBlockWords = kBlockSets / kWordBits, kBlockVectors = kBlockWords / Words::kLanes;
  struct alignas(kBlockWords * sizeof(Word)) Bits {
    std::array<Word, kBlockWords> words{};
  };

 public:
  struct Place {
    unsigned block = 0;  // one past the last, if it is new
    unsigned slot = 0;
  };

  BitIndex(int tests, std::int64_t most_sets, std::int64_t bytes_per_set, StoreAccount& account)
      : tests_(tests),
        most_blocks_(std::max<std::int64_t>(2, most_sets / kBlockSets)),
        block_bytes_((tests + 1) * sizeof(Bits) + kBlockSets * bytes_per_set),
        account_(account) {}

  // Nothing if there is no memory at all.
  std::optional<Place> add() {
    if (next_slot_ == kBlockSets && !open_block()) return std::nullopt;
    const unsigned slot = next_slot_++;
    mark(tests_, slot);
    return Place{static_cast<unsigned>(newest_), slot};
  }

  // Notes that the set just added passes `test`.
  void mark(std::size_t test, unsigned slot) {
    passes_[test * capacity_ + newest_].words[slot / kWordBits] |= Word{1} << slot % kWordBits;
  }

  // Visits the sets that pass the first `count` of `tests`, newest block first, and stops after a block in
  // which `visit` said true. `tests` is overwritten, and has room for kTestsPerStep more.
  void each_passing(std::size_t* tests, int count, auto&& visit) const {
    std::fill_n(tests + count, kTestsPerStep, tests_);
    count = round_up(count + 1, kTestsPerStep);
    for (int i = 0; i < count; ++i) tests[i] *= capacity_;
    for (int left = blocks_, at = newest_; left > 0; --left, at = (at ? at : blocks_) - 1) {
      ++account_.blocks_read;
      if (filter_block(at, tests, count, visit)) return;
    }
  }

 private:
  bool filter_block(int block, const std::size_t* offsets, int count, auto&& visit) const {
    const Bits* passes = &passes_[block];
    Words::Vector left[kBlockVectors];
    for (auto& lanes : left) lanes = ~Words::Vector{};
    for (int i = 0; i < count; i += kTestsPerStep) {
      Words::Vector anywhere{};
#pragma GCC unroll 8
      for (int v = 0; v < kBlockVectors; ++v) {
#pragma GCC unroll 8
        for (int step = 0; step < kTestsPerStep; ++step)
          left[v] &= Words::load(&passes[offsets[i + step]].words[v * Words::kLanes]);
        anywhere |= left[v];
      }
      if (!Words::mask(anywhere != Words::Vector{})) return false;
    }
    unsigned words = 0;
    for (int v = 0; v < kBlockVectors; ++v)
      words |= Words::mask(left[v] != Words::Vector{}) << (v * Words::kLanes);
    bool found = false;
    for (; words; words &= words - 1) {
      const int word = std::countr_zero(words);
      for (Word slots = left[word / Words::kLanes][word % Words::kLanes]; slots; slots &= slots - 1)
        found |= visit(block, word * kWordBits + std::countr_zero(slots));
    }
    return found;
  }

  // A new block while size and memory allow, else the oldest. Forgetting costs time, but never an answer.
  [[gnu::noinline]] bool open_block() {
    if (blocks_ < capacity_ || grow()) {
      newest_ = blocks_++;
    } else if (blocks_ == 0) {
      return false;
    } else {
      newest_ = (newest_ + 1) % blocks_;
      account_.evictions += kBlockSets;
    }
    for (int test = 0; test <= tests_; ++test) passes_[test * capacity_ + newest_] = {};
    next_slot_ = 0;
    return true;
  }

  // An odd number of blocks spreads the tests over the sets of the processor's cache. The first few blocks
  // may draw on the reserve.
  bool grow() {
    const std::int64_t capacity = std::min(2 * capacity_, most_blocks_) | 1;
    if (capacity == capacity_ ||
        capacity * block_bytes_ + (capacity_ < 2 ? 0 : account_.reserve) > account_.bytes_left)
      return false;
    std::vector<Bits> wider((tests_ + 1) * capacity);
    for (int test = 0; test <= tests_; ++test)
      std::copy_n(passes_.begin() + test * capacity_, capacity_, wider.begin() + test * capacity);
    account_.bytes_left -= (capacity - capacity_) * block_bytes_;
    passes_ = std::move(wider);
    capacity_ = capacity;
    return true;
  }

  int tests_, blocks_ = 0, newest_ = 0;
  unsigned next_slot_ = kBlockSets;
  std::int64_t capacity_ = 0;  // in blocks
  std::int64_t most_blocks_, block_bytes_;
  StoreAccount& account_;
  // By test and then block, so that a look-up reads a few runs of memory. A last test says "slot in use".
  std::vector<Bits> passes_;
};

}  // namespace mintree::cores
