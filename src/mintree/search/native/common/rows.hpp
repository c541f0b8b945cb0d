// A set of rows as a bitset. A width known at compile time keeps the set in registers.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace mintree {

using Word = std::uint64_t;
inline constexpr int kWordBits = 64;
inline constexpr int kAnyWidth = 0;  // words on the heap, for tables wider than every fixed width

constexpr int words_for(int bits) { return (bits + kWordBits - 1) / kWordBits; }

template <int Width>
class Rows {
 public:
  Rows() = default;  // with kAnyWidth, only good for being assigned to

  // The empty set, in a table of `rows` rows.
  explicit Rows(int rows) {
    if constexpr (Width == kAnyWidth) words_.resize(words_for(rows));
  }

  int width() const { return static_cast<int>(words_.size()); }
  std::span<const Word> words() const { return words_; }
  Word word(int i) const { return words_[i]; }
  Word& word(int i) { return words_[i]; }

  void add(unsigned row) { words_[row / kWordBits] |= Word{1} << (row % kWordBits); }
  void remove(unsigned row) { words_[row / kWordBits] &= ~(Word{1} << (row % kWordBits)); }
  bool has(unsigned row) const { return words_[row / kWordBits] >> (row % kWordBits) & 1; }

  Rows& operator&=(const Rows& other) {
    return combine(other, [](Word a, Word b) { return a & b; });
  }
  Rows& operator|=(const Rows& other) {
    return combine(other, [](Word a, Word b) { return a | b; });
  }
  Rows& operator-=(const Rows& other) {
    return combine(other, [](Word a, Word b) { return a & ~b; });
  }
  friend Rows operator&(Rows a, const Rows& b) {
    a &= b;
    return a;
  }
  friend Rows operator|(Rows a, const Rows& b) {
    a |= b;
    return a;
  }
  friend Rows operator-(Rows a, const Rows& b) {
    a -= b;
    return a;
  }
  bool operator==(const Rows&) const = default;

  bool any() const { return meets(*this); }
  int count() const { return count_common(*this); }

  bool meets(const Rows& other) const {
    Word common = 0;
#pragma GCC unroll 16
    for (int i = 0, words = width(); i < words; ++i) common |= words_[i] & other.words_[i];
    return common != 0;
  }

  bool within(const Rows& other) const {
    Word outside = 0;
#pragma GCC unroll 16
    for (int i = 0, words = width(); i < words; ++i) outside |= words_[i] & ~other.words_[i];
    return outside == 0;
  }

  int count_common(const Rows& other) const {
    int total = 0;
#pragma GCC unroll 16
    for (int i = 0, words = width(); i < words; ++i) total += std::popcount(words_[i] & other.words_[i]);
    return total;
  }

  // The lowest row, or -1 if the set is empty.
  int first() const {
    for (int i = 0, words = width(); i < words; ++i)
      if (words_[i]) return i * kWordBits + std::countr_zero(words_[i]);
    return -1;
  }

  void each(auto&& visit) const {
    for (int i = 0, words = width(); i < words; ++i)
      for (Word rest = words_[i]; rest; rest &= rest - 1) visit(i * kWordBits + std::countr_zero(rest));
  }

 private:
  Rows& combine(const Rows& other, auto operation) {
#pragma GCC unroll 16
    for (int i = 0, words = width(); i < words; ++i) words_[i] = operation(words_[i], other.words_[i]);
    return *this;
  }

  std::conditional_t<Width == kAnyWidth, std::vector<Word>, std::array<Word, Width>> words_{};
};

// Calls `make.template operator()<Width>()` with the first of the widths that holds `rows`, else kAnyWidth.
template <int Width, int... Wider>
auto with_width(int rows, auto&& make) {
  if (words_for(rows) <= Width) return make.template operator()<Width>();
  if constexpr (sizeof...(Wider) > 0) {
    return with_width<Wider...>(rows, make);
  } else {
    return make.template operator()<kAnyWidth>();
  }
}

}  // namespace mintree
