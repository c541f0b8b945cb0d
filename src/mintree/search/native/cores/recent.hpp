// Caches the last few answers that each direction got at one budget.
//
// Neighbouring nodes of the search differ in a few rows, so what closed a direction a moment ago most often
// closes it again. Trying those first costs a few vector operations, and spares most look-ups in the store.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "common/directions.hpp"
#include "cores/fact.hpp"

namespace mintree::cores {

template <int Width>
class Recent {
  using Set = Rows<Width>;
  using Rank = typename Directions<Width>::Rank;
  static constexpr int kCores = 16, kTrees = 8, kSlots = kCores + kTrees;  // for each direction
  static constexpr std::int64_t kMostBytes = 1 << 21;

 public:
  // Valid until the next question at this budget. `box` has the lowest ranks of a core.
  struct Answer {
    const Fact<Width>* fact = nullptr;
    const Rank* box = nullptr;
  };

  // Where memory is short, directions share buckets.
  Recent(const Directions<Width>& data, std::int64_t bytes_left)
      : data_(data),
        width_(data.all().width()),
        buckets_(
            std::min(std::bit_ceil<unsigned>(data.count() + 1),
                     std::bit_floor<unsigned>(
                         std::clamp<std::int64_t>(bytes_left / 16, 0, kMostBytes) / bucket_bytes(data) + 1))),
        forbidden_(buckets_.size() * width_ * kSlots, ~Word{0}),
        boxes_(buckets_.size() * kCores * data.stride()) {}

  std::int64_t bytes() const { return buckets_.size() * bucket_bytes(data_); }

  Answer find(const Set& s, int direction) const {
    const int bucket = direction & (buckets_.size() - 1);
    const unsigned slots =
        (disjoint<0, kCores>(bucket, s, ~Word{0}) | disjoint<kCores, kTrees>(bucket, s, 0)) &
        buckets_[bucket].filled;
    return slots ? answer(bucket, std::countr_zero(slots)) : Answer{};
  }

  Answer add(const Fact<Width>& fact, const Rank* box, int direction) {
    const int bucket = direction & (buckets_.size() - 1);
    Bucket& kept = buckets_[bucket];
    const int slot = fact.fits ? kCores + kept.trees++ % kTrees : kept.cores++ % kCores;
    kept.facts[slot] = fact;
    kept.filled |= 1U << slot;
    for (int i = 0; i < width(); ++i)
      forbidden_[(bucket * width() + i) * kSlots + slot] = fact.fits ? ~fact.rows.word(i) : fact.rows.word(i);
    if (!fact.fits) data_.copy(boxes_.data() + box_index(bucket, slot), box);
    return answer(bucket, slot);
  }

 private:
  struct Bucket {
    unsigned filled = 0, cores = 0, trees = 0;
    std::array<Fact<Width>, kSlots> facts;
  };

  static std::int64_t bucket_bytes(const Directions<Width>& data) {
    return kSlots * (2 * data.all().width() * sizeof(Word) + sizeof(Root)) +
           kCores * data.stride() * sizeof(Rank);
  }
  int width() const { return Width == kAnyWidth ? width_ : Width; }
  std::size_t box_index(int bucket, int slot) const {
    return static_cast<std::size_t>(bucket * kCores + slot % kCores) * data_.stride();
  }
  Answer answer(int bucket, int slot) const {
    return {&buckets_[bucket].facts[slot], boxes_.data() + box_index(bucket, slot)};
  }

  // The slots whose forbidden rows miss `s ^ flip`. A core has no row outside `s`, and a tree no error in it.
  template <int First, int Count>
  unsigned disjoint(int bucket, const Set& s, Word flip) const {
    const Word* words = &forbidden_[bucket * width() * kSlots];
    unsigned slots = 0;
#pragma GCC unroll 8
    for (int slot = First; slot < First + Count; slot += Words::kLanes) {
      Words::Vector common{};
#pragma GCC unroll 16
      for (int i = 0, count = width(); i < count; ++i)
        common |= Words::load(words + i * kSlots + slot) & (s.word(i) ^ flip);
      slots |= Words::mask(common == Words::Vector{}) << slot;
    }
    return slots;
  }

  const Directions<Width>& data_;
  int width_;
  std::vector<Bucket> buckets_;
  std::vector<Word> forbidden_;  // by bucket, word and slot
  std::vector<Rank> boxes_;
};

}  // namespace mintree::cores
