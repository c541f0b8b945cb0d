// Subset caching (Staus 2024, section 7). No existing cut parts the rows of a leaf, so the cuts left must
// classify them, and each of their subsets. Small leaves are solved on their own to find out.
//
// An entry depends on its rows alone, since its search inherits no witness, constraint or depth limit. So it
// serves every budget. A search that is stopped throws before its result is stored.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "witness/prefixes.hpp"
#include "witness/set_trie.hpp"

namespace mintree::witness {

template <int Width>
class SubsetCache {
 public:
  using Set = Rows<Width>;

  SubsetCache(const Prefixes<Width>& table, std::size_t bytes)
      : most_nodes_(std::min<std::size_t>(bytes / 2 / (trie_.node_bytes() + table.set_bytes()), 1 << 30)),
        recent_(std::bit_floor(
            std::clamp<std::size_t>(bytes / 2 / (sizeof(Recent) + table.set_bytes()), 1, kMostRecent))) {}

  std::int64_t entries() const { return entries_; }

  // Whether `rows` are known to need more than `cuts`. `solve` gives the size of a tree within that, if any.
  bool need_more_than(const Set& rows, int cuts, auto&& solve) {
    const int count = rows.count();
    if (count <= cuts + 1) return false;
    if (count > kLargestLeaf) return trie_.has_subset_above(rows, cuts);
    const std::size_t slot = hash(rows) & (recent_.size() - 1);
    Recent known = recent_[slot].rows == rows ? recent_[slot] : Recent{rows, 0, count - 1};
    if (cuts < known.least || cuts >= known.most) return cuts < known.least;
    if (trie_.has_subset_above(rows, cuts)) {
      known.least = cuts + 1;
    } else if (const std::optional<int> size = solve()) {
      known.most = *size;
    } else {
      known.least = cuts + 1;
      store(rows, known.least);
    }
    assert(known.least <= known.most);
    recent_[slot] = known;
    return cuts < known.least;
  }

 private:
  static constexpr int kLargestLeaf = 30;  // rows, as in the thesis
  static constexpr std::size_t kMostRecent = 1 << 16;

  // Most leaves outlive their search node, so what is known of the latest ones is kept at hand.
  struct Recent {
    Set rows;
    int least = 0, most = 0;  // bounds on the cuts that they need
  };

  static std::size_t hash(const Set& rows) {
    constexpr Word kGoldenRatio = 0x9E3779B97F4A7C15;  // the multiplier of Fibonacci hashing
    Word mixed = 0;
    for (int word = 0; word < rows.width(); ++word) {
      mixed = (mixed ^ rows.word(word)) * kGoldenRatio;
      mixed ^= mixed >> 32;
    }
    return mixed * kGoldenRatio >> 32;
  }

  void store(const Set& rows, int bound) {
    if (trie_.nodes() >= most_nodes_) trie_.clear();
    trie_.insert(rows, bound);
    ++entries_;
  }

  SetTrie<Width> trie_;
  std::size_t most_nodes_;
  std::vector<Recent> recent_;
  std::int64_t entries_ = 0;
};

}  // namespace mintree::witness
