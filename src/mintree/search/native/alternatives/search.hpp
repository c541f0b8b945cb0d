// The search for near-optimal trees: it finds the least cost of a set of rows, and every cut of it that can
// stay within a bound. counter.hpp counts and samples the trees with these cuts, and listing.hpp lists them.
//
// A tree costs its loss plus a price for each cut. For any other objective, or a limit on the size,
// search/near_optimal.py splits the trees by their exact size or depth, and searches each part by its loss.
//
// A cut is dropped only if the price and lower bounds on its sides exceed the bound. It is never dropped
// because another cut is as good, since both may be wanted. The lower bounds rest on three facts:
//  1. Each side costs at least its optimum, which an exact search finds and caches. So the other side is
//     needed only up to the rest of the bound.
//  2. A set costs at least as much as any part of it, since its best tree serves the part too. So the left
//     side of a threshold bounds those of all higher ones, and its right side those of all lower ones.
//  3. Under the loss "errors", removing rows saves at most their weight, which bounds them the other way.
//
// The second fact fails under min_leaf or an exact size. So the least costs ignore min_leaf, and read a size
// as "at most". They remain lower bounds, and the count and the listing keep both constraints exactly.
//
// For two classes, vector code solves the last levels: pairs.hpp if the cuts are few, and else sweep.hpp,
// with similar.hpp to skip columns.
#pragma once

#include <optional>
#include <unordered_map>
#include <variant>

#include "alternatives/leaves.hpp"
#include "alternatives/pairs.hpp"
#include "alternatives/similar.hpp"
#include "alternatives/sweep.hpp"
#include "common/too_deep.hpp"

namespace mintree::alternatives {

inline constexpr int kAny = (1 << 30) - 1;

// The trees of at most this depth with exactly this many cuts. Either may be kAny.
struct Shape {
  int depth, size;

  static Shape of(int depth, int size) { return {std::min(depth, size), size}; }
  static int most_cuts(int depth) { return depth >= 30 ? kAny : (1 << depth) - 1; }
  bool has_leaf() const { return size == 0 || size == kAny; }
  bool has_cut() const { return depth > 0; }
  bool is_full() const { return size >= most_cuts(depth); }
  bool operator==(const Shape&) const = default;
};
using Share = std::pair<Shape, Shape>;  // what a cut leaves to its two sides

// Sizes are exact, so each tree belongs to one share alone.
inline std::vector<Share> shares_of(Shape shape) {
  if (!shape.has_cut()) return {};
  const int depth = shape.depth == kAny ? kAny : shape.depth - 1, most = Shape::most_cuts(depth);
  if (shape.size == kAny) return {{{depth, kAny}, {depth, kAny}}};
  std::vector<Share> shares;
  for (int left = std::max(0, shape.size - 1 - most); left <= std::min(most, shape.size - 1); ++left)
    shares.emplace_back(Shape::of(depth, left), Shape::of(depth, shape.size - 1 - left));
  return shares;
}

struct Key {
  Rows rows;
  Shape shape;

  bool operator==(const Key&) const = default;
  std::size_t bytes() const { return sizeof(Key) + rows.size() * 8 + 64; }  // with a hash table's overhead

  struct Hash {
    std::size_t operator()(const Key& key) const {
      std::uint64_t hash = (std::uint64_t(key.shape.depth) << 32) + key.shape.size;
      for (const std::uint64_t word : key.rows) hash = std::rotl((hash ^ word) * kGoldenRatio, 29);
      return hash;
    }
  };
};

// Counts the levels of a recursion, and throws before the stack would overflow.
class RecursionGuard {
 public:
  explicit RecursionGuard(int& level) : level_(level) {
    if (level >= kDeepest) throw TooDeep{};
    ++level;
  }
  RecursionGuard(const RecursionGuard&) = delete;
  RecursionGuard& operator=(const RecursionGuard&) = delete;
  ~RecursionGuard() { --level_; }

 private:
  static constexpr int kDeepest = 200;
  int& level_;
};

class Search {
 public:
  Search(Data given, std::int64_t bytes, bool with_vectors) : data(std::move(given)), sorted(data.table) {
    resources.bytes = bytes - sorted.cells() * (sizeof(Sorted::Cell) + sizeof(int));
    std::int64_t weight = 0, cuts = 0;
    for (const std::int64_t one : data.weights) weight += one;
    for (const int top : top_ranks(data.table)) cuts += top;
    const std::int64_t rows = data.table.rows, largest = std::max(weight, rows);
    const std::int64_t pair_bytes = 4 * (rows + cuts) * cuts;
    if (!with_vectors || data.loss != Loss::kErrors || data.table.classes > 2 || largest > INT32_MAX) return;
    if (cuts <= kCutsPerColumn * std::int64_t{data.table.columns} && pair_bytes <= bytes / 2) {
      resources.bytes -= pair_bytes;
      data.tabulate_cuts();
      if (largest > INT16_MAX)
        pairs_.emplace<Pairs<std::int32_t>>(data, resources);
      else
        pairs_.emplace<Pairs<std::int16_t>>(data, resources);
    } else if (largest > INT16_MAX) {
      sweep_.emplace<Sweep<std::int32_t>>(data);
    } else {
      sweep_.emplace<Sweep<std::int16_t>>(data);
    }
  }

  // Calls `use` with the vector code of the right width.
  template <class Use>
  auto with_sweep(Use use) {
    return sweep_.index() == 1 ? use(std::get<1>(sweep_)) : use(std::get<2>(sweep_));
  }

  template <class Use>
  auto with_pairs(Use use) {
    return pairs_.index() == 1 ? use(std::get<1>(pairs_)) : use(std::get<2>(pairs_));
  }

  // The least cost if that is at most `bound`, and else a lower bound that exceeds `bound`.
  Cost least(const Rows& rows, Shape shape, Cost bound, const Sorted& above) {
    resources.tick(rows.size() * 16);
    if (shape.depth <= 1 || bound < data.cut_cost) return least_of_one_cut(rows, shape, bound, above);
    Key key{rows, shape};
    auto found = known_.find(key);
    if (found == known_.end()) {
      const Cost leaf = Leaf(data, rows).cost();
      if (leaf <= data.cut_cost) return leaf;
      resources.take(key.bytes() + sizeof(Known));
      found = known_.emplace(std::move(key), Known{data.cut_cost, leaf}).first;
    }
    Known& known = found->second;
    if (known.lower >= known.upper || known.lower > bound) return std::min(known.lower, known.upper);
    Cost cutoff = known.upper - 1;
    // The vector code saves little by a bound, and an exact cost serves every later question.
    if (!is_for_pairs(shape) && !is_for_sweep(shape)) cutoff = std::min(cutoff, bound);
    for (const Share& share : shares_of(shape))
      scan(rows, shape, share, cutoff, above, [&](const Cut& cut) {
        known.upper = data.cut_cost + cut.left + cut.right;
        cutoff = known.upper - 1;
        best_column_ = cut.column;
      });
    return known.lower = cutoff + 1;
  }

  // Visits each cut whose least cost is at most `bound`, with the least cost of each side. A visit may lower
  // `bound`. `above` must hold all the rows.
  void scan(const Rows& rows, Shape shape, const Share& share, const Cost& bound, const Sorted& above,
            const OnCut& visit) {
    if (bound < data.cut_cost) return;
    const RecursionGuard guard(level);
    const auto offer = [&](const Cut& cut) {
      if (data.cut_cost + cut.left + cut.right <= bound) visit(cut);
    };
    if (shape.depth == 1) {
      each_stump(data, rows, above, resources, [&](const Cut& cut, bool meets_min_leaf) {
        if (meets_min_leaf) offer(cut);
      });
    } else if (is_for_pairs(shape)) {
      const std::pair may_cut(share.first.has_cut(), share.second.has_cut());
      const auto cuts_by = [&](auto& pairs) {
        return shape.depth == 2 ? pairs.two_levels(rows, may_cut) : pairs.three_levels(rows);
      };
      for (const Cut& cut : with_pairs(cuts_by)) offer(cut);
    } else {
      const Sorted own(above, rows);
      const ScopedMemory memory(resources, own.cells() * sizeof(Sorted::Cell));
      if (is_for_sweep(shape)) return scan_by_sweeps(rows, share, bound, own, offer);
      for (const int column : columns())
        for (OpenThresholds open(data, own.column(column)); !open.empty() && bound >= data.cut_cost;) {
          const Threshold one = try_one(open, column, rows, share, bound, own);
          offer({column, one.rank, one.left, one.right});
          open.close({&one, 1}, bound - data.cut_cost);
        }
    }
  }

  // As `scan`, but of the cuts that count as one it visits only the first.
  void each_cut(const Rows& rows, Shape shape, const Share& share, Cost bound, const Sorted& above,
                const OnCut& visit) {
    scan(rows, shape, share, bound, above, [&](const Cut& cut) {
      if (!data.is_repeat(rows, cut.column, cut.rank)) visit(cut);
    });
  }

  bool is_for_pairs(Shape shape) const {
    return pairs_.index() != 0 && (shape.depth == 2 || (shape.depth == 3 && shape.is_full()));
  }

  bool is_for_sweep(Shape shape) const { return sweep_.index() != 0 && shape.depth == 2; }

  Data data;
  const Sorted sorted;
  Resources resources;
  int level = 0;

 private:
  static constexpr int kCutsPerColumn = 16;  // on average; with more, sweeps are quicker than pairs

  struct Known {
    Cost lower, upper;
  };

  Cost least_of_one_cut(const Rows& rows, Shape shape, Cost bound, const Sorted& above) {
    Cost best = Leaf(data, rows).cost();
    if (!shape.has_cut() || best <= data.cut_cost) return best;
    if (bound < data.cut_cost) return data.cut_cost;
    each_stump(data, rows, above, resources,
               [&](const Cut& cut, bool) { best = std::min(best, data.cut_cost + cut.left + cut.right); });
    return best;
  }

  // Each side is solved as far as its cost could close the neighbouring thresholds too.
  Threshold try_one(const OpenThresholds& open, int column, const Rows& rows, const Share& share, Cost bound,
                    const Sorted& own) {
    const std::span<const Threshold> run = open.longest_run();
    Threshold one = most_aligned(run);
    const auto [left, right] = data.split(rows, column, one.rank);
    const Cost room = bound - data.cut_cost;
    one.left =
        std::max(one.left, least(left, share.first, room - std::min(one.right, run.back().right), own));
    const Cost least_left = run.size() == 1 ? one.left : std::min(one.left, run.front().left);
    one.right = std::max(one.right, least(right, share.second, room - least_left, own));
    return one;
  }

  void scan_by_sweeps(const Rows& rows, const Share& share, const Cost& bound, const Sorted& own,
                      const OnCut& offer) {
    const std::pair may_cut(share.first.has_cut(), share.second.has_cut());
    std::vector<Cost> bounds = similar_.bounds(rows);
    for (const int column : columns()) {
      if (bounds[column] > bound - data.cut_cost) continue;
      Cost best = kNever, room = 0;
      for (OpenThresholds open(data, own.column(column)); !open.empty();) {
        resources.tick(own.cells());
        std::vector<Threshold> tried = open.spread(kVectorBytes / (sweep_.index() == 1 ? 2 : 4));
        with_sweep([&](auto& sweep) { sweep.solve(own, column, tried, may_cut); });
        for (int slot = 0; const Threshold& one : tried) {
          offer({column, one.rank, one.left, one.right, slot++});
          best = std::min(best, one.left + one.right);
        }
        // Proving a bound halfway to the column's best costs little more, and lets similar sets skip it.
        room = std::max(bound - data.cut_cost, (bound - data.cut_cost + best) / 2);
        open.close(tried, room);
      }
      // The bound must also hold for a root cut that parts nothing here. A real root cut imitates that by
      // repeating the last cut on both sides, for one price more.
      if (best < kNever) bounds[column] = std::max(bounds[column], std::min(best, room + 1) - data.cut_cost);
    }
    if (may_cut.first && may_cut.second) similar_.keep(rows, std::move(bounds));
  }

  // Similar sets follow each other, so the last best column comes first, and soon gives a good bound.
  std::vector<int> columns() const {
    std::vector<int> columns(data.table.columns);
    for (int at = 0; at < data.table.columns; ++at) columns[at] = (best_column_ + at) % data.table.columns;
    return columns;
  }

  // The narrowest lanes that hold the table's weight are used, or none.
  std::variant<std::monostate, Pairs<std::int16_t>, Pairs<std::int32_t>> pairs_;
  std::variant<std::monostate, Sweep<std::int16_t>, Sweep<std::int32_t>> sweep_;
  std::unordered_map<Key, Known, Key::Hash> known_;
  SimilarSets similar_{data};
  int best_column_ = 0;
};

}  // namespace mintree::alternatives
