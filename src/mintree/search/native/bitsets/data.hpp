// The table as one set of rows for each cut, and the boxes that cuts leave.
#pragma once

#include <algorithm>
#include <new>
#include <numeric>
#include <span>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "bitsets/bits.hpp"
#include "driver/answer.hpp"
#include "driver/instance.hpp"

namespace mintree::bitsets {

// The words of a set that are not empty, so that a small set of a tall table is cheap.
struct Chunk {
  Word bits;
  int index;
};
using Chunks = std::vector<Chunk>;

// The rows on the given side of each cut in `path`.
struct Box {
  Chunks chunks;
  std::vector<Literal> path;
};

// Rows are renumbered by class and weight.
class Data {
 public:
  int rows, words, classes;
  MinLeaf min_leaf;
  std::int64_t least_leaf;  // as a weight alone
  Cost error_cost, cut_cost;
  std::vector<Cut> cuts;
  std::vector<int> labels, counts;
  std::vector<Cost> weights;
  Weigher weigher;
  Bits overruled;  // the rows with a forced cost

  Data(const Instance& problem, std::size_t bytes)
      : rows(problem.table.rows),
        words(words_for(rows)),
        classes(std::max(problem.table.classes, 1)),
        min_leaf(problem.min_leaf),
        least_leaf(problem.weight_of(min_leaf)),
        error_cost(problem.error_cost),
        cut_cost(problem.cut_cost),
        overruled(words) {
    std::vector<int> order = all_rows(problem.table);
    std::ranges::sort(
        order, {}, [&](int row) { return std::tuple(problem.table.labels[row], problem.weights[row], row); });
    for (const int row : order) {
      if (problem.forced[row]) add_bit(overruled.data(), labels.size());
      labels.push_back(problem.table.labels[row]);
      counts.push_back(problem.counts[row]);
      weights.push_back(problem.weights[row]);
    }
    total_ = std::accumulate(weights.begin(), weights.end(), Cost{0});
    if (total_ >= kEndless / 16) throw std::overflow_error("the weights add up to more than 2^56");
    weigher.reset(weights);
    add_cuts(problem.table, order, bytes);
  }

  int cut_count() const { return static_cast<int>(cuts.size()); }
  std::size_t bytes() const { return columns_.size() * sizeof(Word); }
  const Word* column(int cut) const { return columns_.data() + static_cast<std::size_t>(cut) * words; }

  // The most that errors can cost on rows to which a Weigher gave this weight.
  Cost most_cost(Cost weight) const { return std::min(weight, total_) * error_cost; }

  void narrow(const Box& box, Literal literal, Box& part) const {
    part.path = box.path;
    part.path.push_back(literal);
    part.chunks.clear();
    const Word* const left = column(cut_of(literal));
    for (const auto [bits, index] : box.chunks)
      if (const Word kept = bits & (left[index] ^ flip_of(literal))) part.chunks.push_back({kept, index});
  }

  Box whole() const {
    Box box;
    for (int index = 0; index < words; ++index)
      box.chunks.push_back({~Word{0} >> std::max(0, (index + 1) * kWordBits - rows), index});
    return box;
  }

  Cost leaf_cost(const Box& box) const {
    Loss leaf(classes, error_cost);
    for (const auto [bits, index] : box.chunks)
      each_bit(bits, index, [&](int row) { leaf.add(labels[row], weights[row]); });
    return leaf.cost();
  }

 private:
  void add_cuts(const Table& table, const std::vector<int>& order, std::size_t bytes) {
    const std::vector<int> highest = top_ranks(table);
    std::vector<int> firsts;
    if (std::accumulate(highest.begin(), highest.end(), std::size_t{0}) * words * sizeof(Word) > bytes)
      throw std::bad_alloc();
    for (int at = 0; at < table.columns; ++at) {
      firsts.push_back(cut_count() + at);
      for (int rank = 0; rank < highest[at]; ++rank) cuts.push_back({at, rank});
    }
    columns_.resize(cuts.size() * words);
    Bits having;  // of one word's rows, those with each rank in each column
    for (int index = 0; index < words; ++index) {
      having.assign(cuts.size() + table.columns, 0);
      for (int row = index * kWordBits; row < std::min(rows, (index + 1) * kWordBits); ++row) {
        const std::int32_t* const ranks = table.ranks.data() + std::size_t{1} * order[row] * table.columns;
        const Word bit = Word{1} << (row % kWordBits);
        for (int at = 0, end = table.columns; at < end; ++at) having[firsts[at] + ranks[at]] |= bit;
      }
      Word left = 0;
      for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
        left = (cuts[cut].rank ? left : 0) | having[cut + cuts[cut].column];
        columns_[cut * words + index] = left;
      }
    }
  }

  Bits columns_;  // the left side of each cut
  Cost total_ = 0;
};

}  // namespace mintree::bitsets
