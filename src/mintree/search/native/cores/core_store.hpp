// Stores the cores of one budget, and finds one that lies within a given set of rows.
//
// The search reaches a set by cuts, so the set is all rows at or above a floor in a few directions. A core
// within it has no row below that floor, which takes a test per cut, and not one per missing row. The tests
// only filter: a core is used only after its rows are seen to lie in the set.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "common/directions.hpp"
#include "cores/bit_index.hpp"
#include "cores/fact.hpp"

namespace mintree::cores {

// Numbers the tests "no row lies below this rank". Neighbouring ranks share a test, which bounds the index.
class FloorTests {
 public:
  template <int Width>
  explicit FloorTests(const Directions<Width>& data) {
    const int most = std::clamp(kMostInAll / std::max(1, data.count()), 1, kMostPerDirection);
    for (int direction = 0; direction < data.count(); ++direction) {
      const unsigned last = std::max(0, data.top(direction) - 1);
      bands_.push_back({.first = count_, .shift = static_cast<int>(std::bit_width(last / most))});
      count_ += (last >> bands_.back().shift) + 1;
    }
  }

  int count() const { return count_; }
  int first(int direction) const { return bands_[direction].first; }
  // For a rank from 1 to the top.
  int of(int direction, int rank) const { return first(direction) + ((rank - 1) >> bands_[direction].shift); }

 private:
  static constexpr int kMostPerDirection = 64, kMostInAll = 2048;  // each test takes a bit for each core
  struct Bands {
    int first, shift;
  };
  std::vector<Bands> bands_;
  int count_ = 0;
};

template <int Width>
class CoreStore {
  using Set = Rows<Width>;
  using Rank = typename Directions<Width>::Rank;

 public:
  struct Core {
    Set rows;
    LemmaId lemma;
  };
  struct Found {
    const Core* core = nullptr;
    const Rank* box = nullptr;
  };

  CoreStore(const Directions<Width>& data, const FloorTests& tests, std::int64_t most_sets,
            StoreAccount& account)
      : data_(data),
        tests_(tests),
        index_(tests.count(), most_sets, sizeof(Core) + heap_bytes(data) + data.stride() * sizeof(Rank),
               account) {}

  void add(const Core& core, const Rank* box) {
    const auto place = index_.add();
    if (!place) return;
    if (place->block == blocks_.size()) add_block();
    Block& block = blocks_[place->block];
    block.cores[place->slot] = core;
    data_.copy(box_of(block, place->slot), box);
    data_.each_above_zero(box, [&](int direction) {
      for (int test = tests_.of(direction, box[direction]), first = tests_.first(direction); test >= first;)
        index_.mark(test--, place->slot);
    });
  }

  // From the newest block that has a core within `s`, the one with the fewest rows outside `liked`.
  // No row of `s` lies below `floor`.
  Found find(const Set& s, const Rank* floor, const Set& liked, std::size_t* scratch) const {
    Found best;
    int least = std::numeric_limits<int>::max();
    each_candidate(floor, scratch, [&](const Found& found) {
      if (!found.core->rows.within(s)) return false;
      const int extra = (found.core->rows - liked).count();
      if (extra <= least) best = found;
      least = std::min(least, extra);
      return true;
    });
    return best;
  }

  // Visits the cores that may lie above `floor`, newest block first, and stops after a block in which `visit`
  // said true.
  void each_candidate(const Rank* floor, std::size_t* scratch, auto&& visit) const {
    int count = 0;
    data_.each_above_zero(floor,
                          [&](int direction) { scratch[count++] = tests_.of(direction, floor[direction]); });
    index_.each_passing(scratch, count, [&](int at, std::size_t slot) {
      const Block& block = blocks_[at];
      return visit(Found{&block.cores[slot], box_of(block, slot)});
    });
  }

 private:
  struct alignas(kLineBytes) Line {  // so that a box straddles no more lines than it must
    Rank ranks[kLineBytes / sizeof(Rank)];
  };
  struct Block {
    std::unique_ptr<Core[]> cores;
    std::unique_ptr<Line[]> boxes;
  };

  Rank* box_of(const Block& block, std::size_t slot) const {
    return reinterpret_cast<Rank*>(block.boxes.get()) + slot * data_.stride();
  }

  // What a set of rows takes beside its own size, with the allocator's overhead.
  static std::int64_t heap_bytes(const Directions<Width>& data) {
    return Width == kAnyWidth ? data.rows() / 8 + 32 : 0;
  }

  [[gnu::noinline]] void add_block() {
    blocks_.push_back(
        {std::make_unique<Core[]>(kBlockSets),
         std::unique_ptr<Line[]>(new Line[kBlockSets * sizeof(Rank) / kLineBytes * data_.stride()])});
  }

  const Directions<Width>& data_;
  const FloorTests& tests_;
  BitIndex index_;
  std::vector<Block> blocks_;
};

}  // namespace mintree::cores
