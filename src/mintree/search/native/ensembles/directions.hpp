// The table as the searches read it. A direction is a column read upwards (even) or downwards (odd).
// Its threshold p puts the rows of the first p values into the prefix, so 0 and `values` part nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <new>
#include <span>
#include <vector>

#include "common/rows.hpp"
#include "common/stop.hpp"
#include "common/table.hpp"

namespace mintree::ensembles {

using Ensemble = std::vector<Tree>;

// The most rows of a fixed width. Each threshold, and the one past them, must fit a byte.
inline constexpr int kMostNarrowRows = 253;

// One threshold for each of some directions.
template <int Width>
struct Lanes {
  using Lane = std::conditional_t<Width == kAnyWidth, std::uint16_t, std::uint8_t>;
  using Vector [[gnu::vector_size(32)]] = Lane;
  static constexpr int kCount = 32 / sizeof(Lane);
  static constexpr Lane kBeyond = std::numeric_limits<Lane>::max();
  alignas(32) Vector at{};
};

template <int Width>
class Directions {
 public:
  using Set = Rows<Width>;
  using Block = Lanes<Width>;

  Directions(const Table& table, std::size_t memory_bytes, Stop& stop)
      : rows_(table.rows), none_(rows_), all_(rows_), classes_{none_, none_}, values_(2 * table.columns) {
    for (int row = 0; row < rows_; ++row) {
      all_.add(row);
      classes_[table.labels[row]].add(row);
      for (int way = 0; way < count(); ++way)
        values_[way] = std::max(values_[way], table.rank(row, way / 2) + 1);
    }
    std::size_t masks = 0;
    for (const int values : values_) {
      if (values + 1 >= Block::kBeyond) throw std::bad_alloc();
      starts_.push_back(masks);
      masks += values + 1;
    }
    if (masks * (sizeof(Set) + none_.words().size_bytes()) > memory_bytes) throw std::bad_alloc();
    prefixes_.reserve(masks);
    entries_.resize(static_cast<std::size_t>(rows_) * blocks());
    ends_.resize(blocks());
    for (int way = 0; way < count(); ++way) add_direction(table, way, stop);
  }

  int rows() const { return rows_; }
  int count() const { return static_cast<int>(values_.size()); }
  int blocks() const { return (count() + Block::kCount - 1) / Block::kCount; }
  int values(int way) const { return values_[way]; }
  const Set& none() const { return none_; }
  const Set& all() const { return all_; }
  const Set& of_class(int label) const { return classes_[label]; }
  int label(int row) const { return classes_[1].has(row); }
  bool is_pure(const Set& rows) const { return !rows.meets(classes_[0]) || !rows.meets(classes_[1]); }
  const Set& prefix(int way, int threshold) const { return prefixes_[starts_[way] + threshold]; }

  Set only(int row) const {
    Set set = none_;
    set.add(row);
    return set;
  }

  // The first threshold whose prefix holds the row.
  const Block* entries(int row) const { return &entries_[static_cast<std::size_t>(row) * blocks()]; }
  int entry(int row, int way) const { return entries(row)[way / Block::kCount].at[way % Block::kCount]; }
  const Block* ends() const { return ends_.data(); }

  // The last threshold whose prefix holds none of these rows.
  int last_without(int way, const Set& rows) const {
    const Set* first = &prefix(way, 0);
    int last = 0;
    for (int open = values_[way] + 1; open > 1; open -= open / 2)
      last += first[last + open / 2].meets(rows) ? 0 : open / 2;
    return last;
  }

  // Takes a tree off the front of `nodes`, which are (direction, threshold) in preorder, prefix first.
  // Returns it over columns and ranks, without the cuts that part no rows.
  Tree take_tree(std::span<const Node>& nodes, const Set& rows) const {
    const auto [way, threshold] = nodes.front();
    nodes = nodes.subspan(1);
    if (way == kLeaf) return {{kLeaf, threshold}};
    const Set inside = rows & prefix(way, threshold);
    Tree left = take_tree(nodes, inside), right = take_tree(nodes, rows - inside);
    if (inside == rows) return left;
    if (!inside.any()) return right;
    if (way % 2) left.swap(right);
    left.insert(left.begin(), {way / 2, (way % 2 ? values_[way] - threshold : threshold) - 1});
    left.insert(left.end(), right.begin(), right.end());
    return left;
  }

 private:
  void add_direction(const Table& table, int way, Stop& stop) {
    const int values = values_[way], block = way / Block::kCount, lane = way % Block::kCount;
    stop.tick(1 + rows_ / 64);
    prefixes_.resize(prefixes_.size() + values + 1, none_);
    Set* prefixes = &prefixes_[starts_[way]];
    ends_[block].at[lane] = values + 1;
    for (int row = 0; row < rows_; ++row) {
      const int rank = table.rank(row, way / 2), entry = way % 2 ? values - rank : rank + 1;
      entries_[static_cast<std::size_t>(row) * blocks() + block].at[lane] = entry;
      prefixes[entry].add(row);
    }
    for (int threshold = 1; threshold <= values; ++threshold) prefixes[threshold] |= prefixes[threshold - 1];
  }

  int rows_;
  Set none_, all_;
  std::array<Set, 2> classes_;
  std::vector<int> values_;
  std::vector<std::size_t> starts_;
  std::vector<Set> prefixes_;
  std::vector<Block> entries_, ends_;
};

}  // namespace mintree::ensembles
