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

namespace mintree::bitsets {

// The words of a set that are not empty, so that a small set of a tall table is cheap.
struct Chunk {
  Word bits;
  int index;
};
using Chunks = std::vector<Chunk>;

// The rows on the given side of each cut in `path`. The first of these stands for the question's rows.
struct Box {
  Chunks chunks;
  std::vector<Literal> path;
};

// Rows are renumbered by class and weight.
class Data {
 public:
  int rows, words, classes;
  MinLeaf min_leaf;
  Cost error_cost, cut_cost;
  std::vector<Node> cuts;
  std::vector<int> labels, counts;
  std::vector<Cost> weights;
  Scale scale;
  Bits overruled;  // of the question's rows: those outweighed by equal rows of another class

  Data(const Problem& problem, std::size_t bytes)
      : rows(problem.table.rows),
        words(words_for(rows)),
        classes(std::max(problem.table.classes, 1)),
        min_leaf(problem.min_leaf),
        error_cost(problem.error_cost),
        cut_cost(problem.cut_cost),
        places_(rows),
        conflicts_(rows, -1) {
    std::vector<int> order(rows);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(
        order, {}, [&](int row) { return std::tuple(problem.table.labels[row], problem.weights[row], row); });
    Cost divisor = 0;
    for (const Cost weight : problem.weights) divisor = std::gcd(divisor, weight);
    divisor = std::max<Cost>(divisor, 1);
    error_cost *= divisor;
    for (const int row : order) {
      places_[row] = static_cast<int>(labels.size());
      labels.push_back(problem.table.labels[row]);
      counts.push_back(problem.counts[row]);
      weights.push_back(problem.weights[row] / divisor);
    }
    total_ = std::accumulate(weights.begin(), weights.end(), Cost{0});
    if (total_ >= kEndless / 16) throw std::overflow_error("the weights add up to more than 2^56");
    scale.reset(weights);
    add_cuts(problem.table, order, bytes);
    find_equal_rows(problem.table);
  }

  int cut_count() const { return static_cast<int>(cuts.size()); }
  std::size_t bytes() const { return columns_.size() * sizeof(Word); }
  std::size_t question_bytes() const { return bytes() - cuts.size() * words * sizeof(Word); }
  const Word* column(int cut) const { return columns_.data() + static_cast<std::size_t>(cut) * words; }

  // The most that errors can cost on rows to which a Scale gave this weight.
  Cost price(Cost weight) const { return std::min(weight, total_) * error_cost; }

  void narrow(const Box& box, Literal literal, Box& part) const {
    part.path = box.path;
    part.path.push_back(literal);
    part.chunks.clear();
    const Word* const left = column(cut_of(literal));
    for (const auto [bits, index] : box.chunks)
      if (const Word kept = bits & (left[index] ^ flip_of(literal))) part.chunks.push_back({kept, index});
  }

  // Keeps a question's rows as one more column, so that any set is named by a path.
  Box pose(std::span<const std::int32_t> chosen) {
    Bits set(words);
    for (const int row : chosen) add_bit(set.data(), places_[row]);
    if (stored_ == cut_count() || !std::equal(set.begin(), set.end(), column(stored_ - 1))) {
      columns_.insert(columns_.end(), set.begin(), set.end());
      ++stored_;
    }
    Box box{.chunks = {}, .path = {2 * (stored_ - 1)}};
    for (int index = 0; index < words; ++index)
      if (set[index]) box.chunks.push_back({set[index], index});
    overrule(box);
    return box;
  }

  void forget_questions() {
    stored_ = cut_count();
    columns_.resize(cuts.size() * words);
  }

  // The cost of a leaf, and its class.
  std::pair<Cost, int> leaf(const Box& box) const {
    Cost total = 0, run = 0, most = -1;
    int label = -1, best = 0;
    for (const auto [bits, index] : box.chunks)
      each_bit(bits, index, [&](int row) {
        run = (labels[row] == label ? run : 0) + weights[row];
        label = labels[row];
        total += weights[row];
        if (run > most) most = run, best = label;
      });
    return {(total - std::max<Cost>(most, 0)) * error_cost, best};
  }

 private:
  void add_cuts(const Table& table, const std::vector<int>& order, std::size_t bytes) {
    std::vector<int> highest(table.columns), firsts;
    for (int row = 0; row < rows; ++row)
      for (int at = 0; at < table.columns; ++at) highest[at] = std::max(highest[at], table.rank(row, at));
    if (std::accumulate(highest.begin(), highest.end(), std::size_t{0}) * words * sizeof(Word) > bytes)
      throw std::bad_alloc();
    for (int at = 0; at < table.columns; ++at) {
      firsts.push_back(cut_count() + at);
      for (int rank = 0; rank < highest[at]; ++rank) cuts.emplace_back(at, rank);
    }
    forget_questions();
    Bits having;  // of one word's rows, those with each rank in each column
    for (int index = 0; index < words; ++index) {
      having.assign(cuts.size() + table.columns, 0);
      for (int place = index * kWordBits; place < std::min(rows, (index + 1) * kWordBits); ++place) {
        const std::int32_t* const ranks = table.ranks.data() + std::size_t{1} * order[place] * table.columns;
        const Word bit = Word{1} << (place % kWordBits);
        for (int at = 0, end = table.columns; at < end; ++at) having[firsts[at] + ranks[at]] |= bit;
      }
      Word left = 0;
      for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
        left = (cuts[cut].second ? left : 0) | having[cut + cuts[cut].first];
        columns_[cut * words + index] = left;
      }
    }
  }

  // Numbers the groups of equal rows that hold several classes.
  void find_equal_rows(const Table& table) {
    const auto values = [&](int row) {
      return std::span(table.ranks).subspan(static_cast<std::size_t>(row) * table.columns, table.columns);
    };
    Bits keys(table.columns);
    for (Word last = 1; Word& key : keys) key = last = hash_word(last, 0);
    std::vector<std::pair<Word, int>> hashed;
    std::vector<int> group;
    for (int row = 0; row < rows; ++row) {
      Word hash = 0;
      for (int at = 0; at < table.columns; ++at) hash += keys[at] * table.rank(row, at);
      hashed.emplace_back(hash, row);
    }
    std::ranges::sort(hashed);
    for (int first = 0, end = 0; first < rows; first = end) {
      group.assign(1, places_[hashed[end++].second]);
      for (; end < rows && hashed[end].first == hashed[first].first &&
             std::ranges::equal(values(hashed[first].second), values(hashed[end].second));
           ++end)
        group.push_back(places_[hashed[end].second]);
      if (std::ranges::any_of(group, [&](int row) { return labels[row] != labels[group[0]]; }))
        for (const int row : group) conflicts_[row] = first;
    }
  }

  void overrule(const Box& box) {
    overruled.assign(words, 0);
    std::vector<std::pair<int, int>> grouped;
    for (const auto [bits, index] : box.chunks)
      each_bit(bits, index, [&](int row) {
        if (conflicts_[row] >= 0) grouped.emplace_back(conflicts_[row], row);
      });
    std::ranges::sort(grouped);
    Box equal;
    for (auto first = grouped.begin(), end = first; first != grouped.end();) {
      for (equal.chunks.clear(); end != grouped.end() && end->first == first->first; ++end)
        equal.chunks.push_back({Word{1} << (end->second % kWordBits), end->second / kWordBits});
      for (const int label = leaf(equal).second; first != end; ++first)
        if (labels[first->second] != label) add_bit(overruled.data(), first->second);
    }
  }

  std::vector<int> places_;  // each given row's number here
  Bits columns_;             // the left side of each cut, then the rows of each question
  int stored_ = 0;
  Cost total_ = 0;
  std::vector<int> conflicts_;  // each row's group, or -1
};

}  // namespace mintree::bitsets
