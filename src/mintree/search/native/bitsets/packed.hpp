// A packing: a box's rows moved together into short bitsets, with only the cuts that part them differently.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bitsets/data.hpp"
#include "common/stop.hpp"
#include "driver/cache.hpp"

namespace mintree::bitsets {

inline constexpr int kTile = 32;  // cuts are padded to a multiple of this
inline constexpr Literal kConstant = -2;

class Packed {
 public:
  int rows = 0, words = 0, cuts = 0, classes = 0;
  int stride = 0;                 // room for the cuts
  std::vector<int> origins;       // each cut's number in the table
  std::vector<Literal> literals;  // the left side of each cut of the table, or kConstant (its last bit aside)
  std::vector<int> labels, counts;
  std::vector<Cost> weights;
  Weigher weigher;
  Bits overruled;  // empty if there is none
  std::uint64_t version = 0;

  // The weights in `unit`s, rounded down so that their sum fits a lane of 16 bits, or 32 if `is_wide`.
  std::vector<int> rounded;
  Cost unit = 1;
  bool is_wide = false, is_plain = false;  // plain weights are 0 or 1

  // `outer`, if any, is a packing around the box. `fresh` is a version that no other packing has had.
  void reset(const Data& data, const Box& box, const Packed* outer, std::uint64_t fresh, Stop& stop) {
    version = fresh;
    take_rows(data, box);
    take_cuts(data, box, outer, stop);
    round_weights();
    stride = static_cast<int>(round_up(cuts, kTile));
    planes_.assign(static_cast<std::size_t>(words) * 8 * stride, 0);
    const std::size_t step = stride;
    for (int index = 0; index < words; ++index) {
      std::uint8_t* const plane = planes_.data() + 8 * step * index;
      const Word* const from = columns_.data() + index;
      for (int cut = 0, end = cuts, next = words; cut < end; ++cut) {
        const Word word = from[std::size_t{1} * cut * next];
#pragma GCC unroll 8
        for (int byte = 0; byte < 8; ++byte) plane[byte * step + cut] = word >> 8 * byte;
      }
      stop.tick(cuts / 256);
    }
  }

  const Word* column(int cut) const { return columns_.data() + static_cast<std::size_t>(cut) * words; }
  // For each cut a byte, whose bit `row % 8` tells whether the row goes left.
  const std::uint8_t* plane(unsigned row) const { return &planes_[std::size_t{row / 8} * stride]; }
  std::size_t bytes() const { return 2 * planes_.capacity() + 24 * labels.capacity(); }

  void fill(Bits& set) const {
    set.assign(words, ~Word{0});
    if (words) set.back() = last_word();
  }

 private:
  static constexpr int kMostRoundedRows = 1024;  // more would leave too few steps for each in 16 bits
  static constexpr int kMeanSteps = 500;         // of a row, so that a batch of 64 rows fits 16 bits

  Word last_word() const { return ~Word{0} >> (words * kWordBits - rows); }

  void take_rows(const Data& data, const Box& box) {
    rows = classes = 0;
    for (const Chunk& chunk : box.chunks) rows += std::popcount(chunk.bits);
    words = words_for(rows);
    labels.resize(rows), counts.resize(rows), weights.resize(rows);
    int last = -1, at = 0;
    for (const auto [bits, index] : box.chunks)
      each_bit(bits, index, [&](int row) {
        classes += data.labels[row] != last;
        last = data.labels[row];
        labels[at] = classes - 1, counts[at] = data.counts[row], weights[at] = data.weights[row];
        ++at;
      });
    weigher.reset(weights);
    overruled.resize(words + 1);
    pack(box, data.overruled.data(), overruled.data());
    if (std::ranges::count(overruled, 0) > words) overruled.clear();
  }

  // Writes one word too many.
  void pack(const Box& box, const Word* from, Word* to) const {
    Word filling = 0;
    unsigned used = 0;
    to[words] = 0;
    for (const auto [bits, index] : box.chunks) {
      const Word picked = extract(from[index], bits);
      const unsigned end = used + std::popcount(bits);
      *to = filling | picked << used;
      filling = end >= kWordBits ? picked >> 1 >> (kWordBits - 1 - used) : *to;
      to += end / kWordBits;
      used = end % kWordBits;
    }
    *to = filling;
  }

  void take_cuts(const Data& data, const Box& box, const Packed* outer, Stop& stop) {
    const int offered = outer ? outer->cuts : data.cut_count();
    cuts = 0;
    origins.clear();
    renamed_.resize(offered);
    columns_.resize(static_cast<std::size_t>(offered) * words + 1);
    slots_.assign(std::bit_ceil(4U * offered + 1), -1);
    for (int cut = 0; cut < offered; ++cut) {
      const int origin = outer ? outer->origins[cut] : cut;
      pack(box, data.column(origin), &columns_[static_cast<std::size_t>(cuts) * words]);
      stop.tick(static_cast<int>(box.chunks.size() / 256));
      renamed_[cut] = name_newest();
      if (renamed_[cut] != 2 * cuts) continue;
      origins.push_back(origin);
      ++cuts;
    }
    literals.resize(data.cut_count());
    for (int cut = 0; cut < data.cut_count(); ++cut) {
      const Literal known = outer ? outer->literals[cut] : 2 * cut;
      literals[cut] = known < 0 ? known : renamed_[cut_of(known)] ^ (known & 1);
    }
  }

  // The literal for the column after the last: its own, unless it repeats or mirrors an earlier one.
  Literal name_newest() {
    // Mirrored so that the first row goes right.
    const auto word = [&](int cut, int index) {
      const Word bits = column(cut)[index] ^ -(column(cut)[0] & 1);
      return index == words - 1 ? bits & last_word() : bits;
    };
    Word hash = 0, any = 0;
    for (int index = 0; index < words; ++index) {
      hash += hash_word(word(cuts, index), index);
      any |= word(cuts, index);
    }
    if (!any) return kConstant;
    for (hash ^= hash >> 32;; ++hash) {
      int& slot = slots_[hash & (slots_.size() - 1)];
      if (slot < 0) slot = cuts;
      int index = slot == cuts ? words : 0;
      while (index < words && word(slot, index) == word(cuts, index)) ++index;
      if (index == words) return 2 * slot + static_cast<int>((column(slot)[0] ^ column(cuts)[0]) & 1);
    }
  }

  void round_weights() {
    const auto unit_for = [](Cost weight, Cost room) { return 1 + std::max<Cost>(weight - 1, 0) / room; };
    Cost total = 0, most = 0;
    int kinds = 0;
    for (int row = 0; row < rows; ++row) {
      total += weights[row], most = std::max(most, weights[row]);
      kinds += row && weights[row] != weights[row - 1];
    }
    is_plain = most <= 1;
    is_wide = total > INT16_MAX && rows > kMostRoundedRows;
    unit = std::max(unit_for(total, is_wide ? INT32_MAX : INT16_MAX), unit_for(most, INT16_MAX));
    // Rows of unequal weights are added in batches that must fit 16 bits.
    if (kinds > rows / 32) unit = std::max(unit, unit_for(total, Cost{kMeanSteps} * rows));
    rounded.assign(weights.begin(), weights.end());
    for (int row = 0; row < rows && unit > 1; ++row) rounded[row] = static_cast<int>(weights[row] / unit);
  }

  Bits columns_;
  std::vector<std::uint8_t> planes_;
  std::vector<Literal> renamed_;
  std::vector<int> slots_;
};

}  // namespace mintree::bitsets
