// For each pair of cuts and each class, the weight of the rows of a set that both send left.
//
// Two classes share one matrix, the second with negative weights. The sums move from one set to the next by
// adding and removing rows, four at a time: the 16 subsets of four rows are summed once, and each line of the
// matrix picks its own (the method of the Four Russians).
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "bitsets/frame.hpp"
#include "bitsets/lanes.hpp"
#include "common/stop.hpp"

namespace mintree::bitsets {

class Pairs {
 public:
  // A matrix has a line for each cut, then one for all rows, then one for the rows of the first class.
  static int lines(const Frame& frame) { return frame.cuts + 2; }
  static int matrices(const Frame& frame) { return frame.classes <= 2 ? 1 : frame.classes; }
  static std::size_t cells(const Frame& frame) {
    return static_cast<std::size_t>(lines(frame)) * frame.stride;
  }
  static std::size_t bytes_for(const Frame& frame) {
    return matrices(frame) * cells(frame) * (frame.is_wide ? 4 : 2);
  }

  std::size_t bytes() const { return sums_.bytes(); }
  int total(int label) const { return totals_[label]; }

  template <class Lane>
  const Lane* sums() const {
    return sums_.as<Lane>();
  }

  void hold(const Frame& frame, const Bits& set, Stop& stop) { move(frame, set, true, stop); }

  // Takes `part` or the rest of `whole`, whichever is the least work, and tells whether it took the rest.
  bool hold_either(const Frame& frame, const Bits& part, const Bits& whole, Stop& stop) {
    const bool is_kept = version_ == frame.version;
    int work[4] = {0, 0, is_kept ? 0 : frame.rows, is_kept ? 0 : frame.rows};
    rest_.resize(frame.words);
    for (int i = 0; i < frame.words; ++i) {
      rest_[i] = whole[i] & ~part[i];
      work[0] += std::popcount(part[i]);
      work[1] += std::popcount(rest_[i]);
      if (!is_kept) continue;
      work[2] += std::popcount(part[i] ^ held_[i]);
      work[3] += std::popcount(rest_[i] ^ held_[i]);
    }
    const auto way = std::ranges::min_element(work) - work;
    move(frame, way % 2 ? rest_ : part, way < 2, stop);
    return way % 2;
  }

  // From a part of the set of `whole` to the rest.
  void complement(const Frame& frame, const Pairs& whole) {
    frame.is_wide ? subtract_from<std::int32_t>(frame, whole) : subtract_from<std::int16_t>(frame, whole);
    for (int i = 0; i < frame.words; ++i) held_[i] ^= whole.held_[i];
    for (std::size_t label = 0; label < totals_.size(); ++label)
      totals_[label] = whole.totals_[label] - totals_[label];
  }

 private:
  static constexpr int kGroup = 4, kSubsets = 1 << kGroup, kMostGroups = 16, kMostVectors = 4;
  using Bytes = Simd<std::int8_t>;

  struct Change {
    int row, weight;
  };

  template <class Lane>
  void subtract_from(const Frame& frame, const Pairs& whole) {
    using S = Simd<Lane>;
    Lane* const own = sums_.as<Lane>();
    const Lane* const all = whole.sums<Lane>();
    for (std::size_t at = 0, end = matrices(frame) * cells(frame); at < end; at += S::kLanes)
      S::store(own + at, S::load(all + at) - S::load(own + at));
  }

  void move(const Frame& frame, const Bits& set, bool from_nothing, Stop& stop) {
    version_ = 0;  // in case the search stops halfway
    if (from_nothing) {
      sums_.reserve(bytes_for(frame));
      held_.assign(frame.words, 0);
      totals_.assign(std::max(frame.classes, 2), 0);
    }
    changes_.resize(std::max<std::size_t>(changes_.size(), frame.rows));
    Change* end = changes_.data();
    for (int i = 0; i < frame.words; ++i)
      each_bit(set[i] ^ held_[i], i, [&, added = set[i]](int row) {
        const int weight = added >> (row % kWordBits) & 1 ? frame.rounded[row] : -frame.rounded[row];
        totals_[frame.labels[row]] += weight;
        *end++ = {row, frame.classes == 2 && frame.labels[row] ? -weight : weight};
      });
    held_ = set;
    const Change* first = changes_.data();
    for (int matrix = 0; matrix < matrices(frame); ++matrix) {
      const Change* last = frame.classes <= 2 ? end : first;
      while (last < end && frame.labels[last->row] == matrix) ++last;
      apply(frame, matrix, {first, last}, from_nothing, stop);
      first = last;
    }
    version_ = frame.version;
  }

  void apply(const Frame& frame, int matrix, std::span<const Change> changes, bool overwrite, Stop& stop) {
    for (; overwrite || !changes.empty(); overwrite = false) {
      std::size_t count = std::min<std::size_t>(changes.size(), kGroup * kMostGroups);
      if (frame.is_light) {  // then a batch is summed in bytes
        std::size_t fit = 0;
        for (int room = 127; fit < count && (room -= std::abs(changes[fit].weight)) >= 0;) ++fit;
        count = fit;
      }
      const Batch batch{frame, changes.first(count), static_cast<int>(count + kGroup - 1) / kGroup,
                        overwrite};
      stop.tick(1 + static_cast<int>(cells(frame) * count >> 18));
      pick_subsets(batch);
      const std::size_t start = matrix * cells(frame);
      if (frame.is_wide) {
        std::int32_t* const sums = sums_.as<std::int32_t>() + start;
        frame.is_light ? add<std::int8_t>(batch, sums) : add<std::int32_t>(batch, sums);
      } else {
        std::int16_t* const sums = sums_.as<std::int16_t>() + start;
        frame.is_light ? add<std::int8_t>(batch, sums) : add<std::int16_t>(batch, sums);
      }
      changes = changes.subspan(count);
    }
  }

  struct Batch {
    const Frame& frame;
    std::span<const Change> changes;
    int groups;
    bool overwrite;

    int pitch() const { return frame.stride + kTile; }
    Change at(int group, int member) const {
      const std::size_t index = group * kGroup + member;
      return index < changes.size() ? changes[index] : Change{0, 0};
    }
  };

  // For each group and line, 16 times the number of the subset that the line takes.
  void pick_subsets(const Batch& batch) {
    const Frame& frame = batch.frame;
    picks_.reserve(static_cast<std::size_t>(kMostGroups) * batch.pitch());
    for (int group = 0; group < batch.groups; ++group) {
      std::int8_t* const picks = picks_.as<std::int8_t>() + group * batch.pitch();
      const std::int8_t* planes[kGroup];
      Bytes::Vector bits[kGroup];
      int first_class = 0;
#pragma GCC unroll 4
      for (int member = 0; member < kGroup; ++member) {
        const unsigned row = batch.at(group, member).row;
        planes[member] = reinterpret_cast<const std::int8_t*>(frame.plane(row));
        bits[member] = Bytes::all(1 << row % 8);
        first_class |= (frame.labels[row] == 0) << member;
      }
      for (int cut = 0, end = frame.stride; cut < end; cut += Bytes::kLanes) {
        Bytes::Vector pick{};
#pragma GCC unroll 4
        for (int member = 0; member < kGroup; ++member)
          pick |=
              ((Bytes::load(planes[member] + cut) & bits[member]) == bits[member]) & Bytes::all(16 << member);
        Bytes::store(picks + cut, pick);
      }
      picks[frame.cuts] = static_cast<std::int8_t>(16 * (kSubsets - 1));
      picks[frame.cuts + 1] = static_cast<std::int8_t>(16 * first_class);
    }
  }

  template <class Narrow, class Lane>
  void add(const Batch& batch, Lane* sums) {
    constexpr int kLanes = Simd<Narrow>::kLanes;
    const int stride = batch.frame.stride;
    for (int cut = 0; cut < stride; cut += kMostVectors * kLanes) {
      const int vectors = (stride - cut) / kLanes;
      if (vectors >= 4) add_strip<Narrow, 4>(batch, cut, sums);
      if (vectors == 3) add_strip<Narrow, 3>(batch, cut, sums);
      if (vectors == 2) add_strip<Narrow, 2>(batch, cut, sums);
      if (vectors == 1) add_strip<Narrow, 1>(batch, cut, sums);
    }
  }

  // Updates `Vectors` vectors of every line, from the cut `first` on.
  template <class Narrow, int Vectors, class Lane>
  [[gnu::noinline]] void add_strip(const Batch& batch, int first, Lane* sums) {
    using N = Simd<Narrow>;
    using S = Simd<Lane>;
    using Vector = typename N::Vector;
    constexpr int kRoom = std::bit_ceil(unsigned{Vectors});
    const std::size_t pitch = batch.pitch(), stride = batch.frame.stride;
    const int groups = batch.groups;
    const bool overwrite = batch.overwrite;
    Vector subsets[kMostGroups][kSubsets][kRoom];
    for (int group = 0; group < groups; ++group)
      for (int v = 0; v < Vectors; ++v) {
        const Vector pick = widen<Narrow>(picks_.as<std::int8_t>() + group * pitch + first + v * N::kLanes);
        Vector sum[kSubsets] = {};
#pragma GCC unroll 4
        for (int member = 0; member < kGroup; ++member) {
          const Vector bit = N::all(16 << member);
          const Vector row = ((pick & bit) == bit) & N::all(batch.at(group, member).weight);
#pragma GCC unroll 8
          for (int subset = 0; subset < 1 << member; ++subset)
            sum[subset + (1 << member)] = sum[subset] + row;
        }
#pragma GCC unroll 16
        for (int subset = 0; subset < kSubsets; ++subset) subsets[group][subset][v] = sum[subset];
      }
    const std::uint8_t* picks = picks_.as<std::uint8_t>();
    sums += first;
    for (int line = lines(batch.frame); line > 0; --line, ++picks, sums += stride) {
      Vector sum[Vectors] = {};
      const std::uint8_t* pick = picks;
#pragma GCC unroll 2
      for (int group = 0; group < groups; ++group, pick += pitch) {
        const auto* const subset = reinterpret_cast<const Vector*>(
            reinterpret_cast<const char*>(subsets[group]) + *pick * (sizeof subsets[0][0] / 16));
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) sum[v] += subset[v];
      }
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) {
        Narrow lanes[N::kLanes];
        N::store(lanes, sum[v]);
#pragma GCC unroll 4
        for (int lane = 0; lane < N::kLanes; lane += S::kLanes) {
          Lane* const to = sums + v * N::kLanes + lane;
          S::store(to, overwrite ? widen<Lane>(lanes + lane) : S::load(to) + widen<Lane>(lanes + lane));
        }
      }
    }
  }

  Buffer sums_, picks_;
  Bits held_, rest_;
  std::vector<int> totals_;
  std::vector<Change> changes_;
  std::uint64_t version_ = 0;
};

}  // namespace mintree::bitsets
