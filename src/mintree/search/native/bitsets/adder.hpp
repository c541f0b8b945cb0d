// Adds rows to a matrix of pair sums, four at a time: the 16 subsets of four rows are summed once, and each
// line of the matrix picks its own (the method of the Four Russians).
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "bitsets/packed.hpp"
#include "common/lanes.hpp"
#include "common/stop.hpp"

namespace mintree::bitsets {

struct Change {
  int row, weight;  // negative to take the row away
};

// A matrix has a line for each cut, then one for all rows, then one for the rows of the first class.
inline int lines_for(const Packed& packed) { return packed.cuts + 2; }
inline std::size_t cells_for(const Packed& packed) {
  return std::size_t{1} * lines_for(packed) * packed.stride;
}

class Adder {
 public:
  // With `overwrite`, the sums start from zero.
  template <class Lane>
  void add(const Packed& packed, std::span<const Change> changes, bool overwrite, Lane* sums, Stop& stop) {
    packed_ = &packed, pitch_ = packed.stride + kTile;
    picks_.reserve(kMostGroups * pitch_);
    for (overwrite_ = overwrite; overwrite_ || !changes.empty(); overwrite_ = false) {
      const auto [count, is_light] = plan(changes.first(std::min<std::size_t>(changes.size(), kMostRows)));
      stop.tick(static_cast<int>(cells_for(packed) * count >> 18));
      pick_subsets(changes.first(count));
      is_light ? add_batch<std::int8_t>(sums) : add_batch<std::int16_t>(sums);
      changes = changes.subspan(count);
    }
  }

 private:
  static constexpr int kGroup = 4, kSubsets = 1 << kGroup, kMostGroups = 16, kMostRows = kGroup * kMostGroups;
  static constexpr int kMostVectors = 4;
  static constexpr int kRowsPerPass = 12;  // a pass over the matrix costs as much as this many rows in bytes
  using Bytes = Simd<std::int8_t>;

  // How many changes make the next batch, and whether its sums fit in bytes, which is twice as fast. They do
  // if the weights are small, or equal: then the batch counts rows, and `factor_` is their weight.
  std::pair<int, bool> plan(std::span<const Change> changes) {
    const int count = static_cast<int>(changes.size());
    factor_ = 1;
    if (packed_->is_plain) return {count, true};
    int light = 0, heavy = 0, equal = 0, sum = 0;
    for (int at = 0; at < count; ++at) {
      sum += std::abs(changes[at].weight);
      light += sum <= INT8_MAX, heavy += sum <= INT16_MAX;
      equal += equal == at && std::abs(changes[at].weight) == std::abs(changes[0].weight);
    }
    const int quick = std::max(light, equal);
    if (quick * (kRowsPerPass + 2 * heavy) < heavy * (kRowsPerPass + quick)) return {heavy, false};
    if (equal > light) factor_ = std::abs(changes[0].weight);
    return {quick, true};
  }

  // For each group and line, 16 times the number of the subset that the line takes.
  void pick_subsets(std::span<const Change> batch) {
    const Packed& packed = *packed_;
    groups_ = static_cast<int>(batch.size() + kGroup - 1) / kGroup;
    for (int group = 0; group < groups_; ++group) {
      std::int8_t* const picks = picks_.as<std::int8_t>() + group * pitch_;
      const std::int8_t* planes[kGroup];
      Bytes::Vector bits[kGroup];
      int first_class = 0;
#pragma GCC unroll 4
      for (int member = 0; member < kGroup; ++member) {
        const std::size_t index = group * kGroup + member;
        const auto [row, weight] = index < batch.size() ? batch[index] : Change{0, 0};
        weights_[group][member] = factor_ > 1 ? (weight > 0) - (weight < 0) : weight;
        planes[member] = reinterpret_cast<const std::int8_t*>(packed.plane(row));
        bits[member] = Bytes::all(1 << (row & 7));
        first_class |= (packed.labels[row] == 0) << member;
      }
      for (int cut = 0, end = packed.stride; cut < end; cut += Bytes::kLanes) {
        Bytes::Vector pick{};
#pragma GCC unroll 4
        for (int member = 0; member < kGroup; ++member)
          pick |=
              ((Bytes::load(planes[member] + cut) & bits[member]) == bits[member]) & Bytes::all(16 << member);
        Bytes::store(picks + cut, pick);
      }
      picks[packed.cuts] = static_cast<std::int8_t>(16 * (kSubsets - 1));
      picks[packed.cuts + 1] = static_cast<std::int8_t>(16 * first_class);
    }
  }

  template <class Narrow, class Lane>
  void add_batch(Lane* sums) const {
    constexpr int kLanes = Simd<Narrow>::kLanes;
    const int end = static_cast<int>(round_up(packed_->cuts, kLanes));
    for (int cut = 0; cut < end; cut += kMostVectors * kLanes) {
      const int vectors = (end - cut) / kLanes;
      if (vectors >= 4) add_columns<Narrow, 4>(cut, sums);
      if (vectors == 3) add_columns<Narrow, 3>(cut, sums);
      if (vectors == 2) add_columns<Narrow, 2>(cut, sums);
      if (vectors == 1) add_columns<Narrow, 1>(cut, sums);
    }
  }

  template <class Narrow>
  void sum_subsets(int group, int first, typename Simd<Narrow>::Vector* subsets, int step) const {
    using N = Simd<Narrow>;
    const auto pick = widen<Narrow>(picks_.as<std::int8_t>() + group * pitch_ + first);
    typename N::Vector sums[kSubsets] = {};
#pragma GCC unroll 4
    for (int member = 0; member < kGroup; ++member) {
      const auto bit = N::all(16 << member);
      const typename N::Vector row = ((pick & bit) == bit) & N::all(weights_[group][member]);
      const int half = 1 << member;
#pragma GCC unroll 8
      for (int subset = 0; subset < half; ++subset) sums[half + subset] = sums[subset] + row;
    }
#pragma GCC unroll 16
    for (int subset = 0; subset < kSubsets; ++subset) subsets[subset * step] = sums[subset];
  }

  // Updates `Vectors` vectors of every line, from the cut `first` on.
  template <class Narrow, int Vectors, class Lane>
  [[gnu::noinline, gnu::flatten]] void add_columns(int first, Lane* sums) const {
    using N = Simd<Narrow>;
    using S = Simd<Lane>;
    using Vector = typename N::Vector;
    constexpr int kRoom = std::bit_ceil(unsigned{Vectors});
    const std::size_t pitch = pitch_, stride = packed_->stride;
    const int groups = groups_, factor = factor_;
    const bool overwrite = overwrite_;
    Vector subsets[kMostGroups][kSubsets * kRoom];
    for (int group = 0; group < groups; ++group)
      for (int v = 0; v < Vectors; ++v)
        sum_subsets<Narrow>(group, first + v * N::kLanes, &subsets[group][v], kRoom);
    const std::uint8_t* picks = picks_.as<std::uint8_t>();
    sums += first;
    for (int line = lines_for(*packed_); line > 0; --line, ++picks, sums += stride) {
      Vector sum[Vectors] = {};
      const std::uint8_t* pick = picks;
#pragma GCC unroll 2
      for (int group = 0; group < groups; ++group, pick += pitch) {
        const auto* const subset = reinterpret_cast<const Vector*>(
            reinterpret_cast<const char*>(subsets[group]) + *pick * (sizeof(Vector) * kRoom / 16));
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) sum[v] += subset[v];
      }
      constexpr int kParts = N::kLanes / S::kLanes;
      typename S::Vector parts[Vectors * kParts];
#pragma GCC unroll 16
      for (int part = 0; part < Vectors * kParts; ++part) {
        Narrow lanes[N::kLanes];
        N::store(lanes, sum[part / kParts]);
        parts[part] = widen<Lane>(lanes + part % kParts * S::kLanes);
      }
      if (factor > 1) {
#pragma GCC unroll 16
        for (auto& part : parts) part *= S::all(factor);
      }
      if (!overwrite) {
#pragma GCC unroll 16
        for (int part = 0; part < Vectors * kParts; ++part) parts[part] += S::load(sums + part * S::kLanes);
      }
#pragma GCC unroll 16
      for (int part = 0; part < Vectors * kParts; ++part) S::store(sums + part * S::kLanes, parts[part]);
    }
  }

  const Packed* packed_ = nullptr;
  std::size_t pitch_ = 0;
  Buffer picks_;
  int weights_[kMostGroups][kGroup] = {}, groups_ = 0, factor_ = 1;
  bool overwrite_ = false;
};

}  // namespace mintree::bitsets
