// Stores the most recent bitsets, and finds one that is a subset of a given set.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "common/rows.hpp"

namespace mintree::ensembles {

class Store {
 public:
  static constexpr int kBlockSets = 256;

  // All stores draw on `bytes_left`.
  Store(int words, int most_blocks, std::int64_t& bytes_left)
      : words_(words), capacity_(most_blocks * kBlockSets), bytes_left_(&bytes_left), used_(words) {}

  // A stored set within `key`, or null. It is valid until the next call.
  template <int Words = 0>  // the width, if it is known at compile time
  const Word* find(const Word* key) {
    const int words = Words ? Words : words_;
    for (int i = 0; i < recent_count_; ++i) {
      const Word* set = &sets_[static_cast<std::size_t>(recent_[i]) * words];
      Word outside = 0;
      for (int word = 0; word < words; ++word) outside |= set[word] & ~key[word];
      if (outside) continue;
      std::rotate(recent_.begin(), recent_.begin() + i, recent_.begin() + i + 1);
      return set;
    }
    return size_ > kRecent ? find_by_index(key) : nullptr;
  }

  void add(const Word* set) {
    if (next_ == size_ && size_ % kBlockSets == 0 && !add_block()) {
      if (size_ == 0) return;
      capacity_ = size_;
      next_ = 0;
    }
    if (next_ == size_) ++size_;
    Word* slot = &sets_[static_cast<std::size_t>(next_) * words_];
    Holders* index = &index_[next_ / kBlockSets * bits()];
    const int place = next_ % kBlockSets;
    const Word bit = Word{1} << place % kWordBits;
    for (int word = 0; word < words_; ++word) {
      for (Word changed = slot[word] ^ set[word]; changed; changed &= changed - 1)
        index[word * kWordBits + std::countr_zero(changed)].at[place / kWordBits] ^= bit;
      used_[word] |= slot[word] = set[word];
    }
    remember(next_);
    next_ = (next_ + 1) % capacity_;
  }

 private:
  static constexpr int kRecent = 8;  // the last sets that were added or found are tried before the index
  static constexpr int kBatch = 8;   // bits that are looked up between two tests for an early exit

  // An entry of the inverted index: which sets of a block have a given bit.
  struct Holders {
    using Vector [[gnu::vector_size(32)]] = Word;
    alignas(32) Vector at{};
  };

  std::size_t bits() const { return static_cast<std::size_t>(words_) * kWordBits; }

  bool add_block() {
    const std::size_t words = static_cast<std::size_t>(kBlockSets) * words_;
    const std::int64_t bytes = 4 * words * sizeof(Word);  // with the index, in vectors that grow by doubling
    if (bytes > *bytes_left_) return false;
    *bytes_left_ -= bytes;
    sets_.resize(sets_.size() + words);
    index_.resize(index_.size() + bits());
    return true;
  }

  void remember(int slot) {
    recent_count_ = std::min(recent_count_ + 1, kRecent);
    std::copy_backward(recent_.begin(), recent_.end() - 1, recent_.end());
    recent_[0] = slot;
  }

  // Each bit that the key lacks rules out the sets that hold it. The newest block goes first.
  const Word* find_by_index(const Word* key) {
    absent_.resize(bits() + kBatch);
    int count = 0;
    for (int word = 0; word < words_; ++word)
      for (Word rest = used_[word] & ~key[word]; rest; rest &= rest - 1)
        absent_[count++] = word * kWordBits + std::countr_zero(rest);
    std::fill_n(absent_.begin() + count, kBatch, absent_[0]);
    const int blocks = (size_ + kBlockSets - 1) / kBlockSets;
    for (int age = 0, block = (next_ + size_ - 1) % size_ / kBlockSets; age < blocks; ++age) {
      const Holders* index = &index_[block * bits()];
      Holders::Vector out{};
      bool is_done = false;
      for (int i = 0; i < count && !is_done; i += kBatch) {
#pragma GCC unroll 8
        for (int j = 0; j < kBatch; ++j) out |= index[absent_[i + j]].at;
        is_done = !~(out[0] & out[1] & out[2] & out[3]);
      }
      for (int word = 0; word < 4 && !is_done; ++word) {
        const int slot = block * kBlockSets + word * kWordBits + std::countr_one(out[word]);
        if (!~out[word] || slot >= size_) continue;
        remember(slot);
        return &sets_[static_cast<std::size_t>(slot) * words_];
      }
      block = (block ? block : blocks) - 1;
    }
    return nullptr;
  }

  int words_, capacity_, size_ = 0, next_ = 0, recent_count_ = 0;
  std::int64_t* bytes_left_;
  std::array<int, kRecent> recent_{};
  std::vector<Word> sets_, used_;
  std::vector<Holders> index_;
  std::vector<int> absent_;
};

}  // namespace mintree::ensembles
