// For either side of one cut through a view, a slab for the rows before each edge of each column.
//
// That answers "cut at this edge, then at any other" without touching a row. When the cut moves, only the
// rows that changed sides are poured, and only one side is kept: the other is the whole less that one.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "bins/histogram.hpp"

namespace mintree::bins {

template <class Lane>
class Grid {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;

 public:
  // One column's rows by rank, to be read a vector at a time.
  struct Strip {
    const Lane* tags;  // twice the class, plus the side
    const Lane* weights;
    const Lane* cuttable;  // all ones if the next row has another rank
  };

  Layout layout;
  Histogram<Lane> histogram;
  std::vector<int> classes;  // those with weight on the side in focus

  void load(const View& view, int shift, bool counted, int bins, std::size_t bytes, Stop& stop) {
    view_ = &view;
    stop_ = &stop;
    counted_ = counted;
    const std::size_t planes = view.classes() + counted;
    // A column can get twice the bins that it is meant to, and its block may take a quarter of the bytes.
    const double most_bins =
        std::sqrt(static_cast<double>(bytes) / (16.0 * sizeof(Lane) * planes * view.width()));
    layout.fit(view, L::kLanes, bins, static_cast<int>(std::clamp(most_bins, 1.0, 1e4)), stop);
    histogram.load(view, layout, shift, counted);
    slab_ = planes * layout.vectors;
    for (auto* slab : {&nothing_, &totals_[kLeft], &totals_[kRight], &scratch_})
      slab->assign(slab_ + 1, Vector{});
    load_strips();
    share_memory(bytes);
    for (int row = 0; row < view.size(); ++row) histogram.add(row);
    histogram.pour(totals_[kRight].data());
    histogram.clear();
    cut_column_ = cut_at_ = 0;
  }

  const View& view() const { return *view_; }
  Side side() const { return side_; }
  const Vector* nothing() const { return nothing_.data(); }
  const Vector* total() const { return totals_[side_].data(); }
  bool keeps(int column) const { return column < kept_; }

  Strip strip(int column) const {
    return {&tags_[column * stride_], &weights_[column * stride_], &cuttable_[column * stride_]};
  }

  Lane read(const Vector* slab, std::size_t plane, int address) const {
    return L::scalars(slab + plane * layout.vectors)[address];
  }

  // Turns to one side of the cut at position `at` of `column`.
  void focus(int column, int at, Side side, Stop& stop) {
    stop_ = &stop;
    if (at != cut_at_ || (at && column != cut_column_)) move_cut(column, at);
    side_ = side;
    classes.clear();
    for (int label = 0; label < view_->classes(); ++label)
      if (read(total(), label, layout.total)) classes.push_back(label);
  }

  // Readies `before` and `positions` for a column.
  void open(int column) {
    column_ = column;
    block_ = &blocks_[std::min(column, kept_)];
    if (!keeps(column)) block_->forget();
    is_whole_ = keeps(column) && cut_at_ == 0;
    if (!is_whole_) update_part();
    if ((is_whole_ || block_->side != side_) && !block_->has_whole) {
      wanted_.assign(words(), ~Word{0});
      block_->whole.assign(block_size(column), Vector{});
      pour(block_->whole, wanted_);
      block_->has_whole = true;
    }
  }

  // The slab of the rows before an edge of the open column. It lasts until the next call.
  const Vector* before(int edge) {
    if (is_whole_) return &block_->whole[(edge - 1) * slab_];
    return block_->side == side_ ? &block_->part[(edge - 1) * slab_] : copy_before(edge);
  }

  Vector* copy_before(int edge) {
    const std::size_t first = (edge - 1) * slab_, vectors = layout.vectors;
    const bool is_part = !is_whole_ && block_->side == side_;
    const Vector* const plus = !edge ? nothing() : is_part ? &block_->part[first] : &block_->whole[first];
    const Vector* const minus = !edge || is_part || is_whole_ ? nothing() : &block_->part[first];
    Vector* const to = scratch_.data();
    const auto copy = [&](std::size_t plane) {
#pragma GCC unroll 4
      for (std::size_t i = plane * vectors, end = i + vectors; i < end; ++i) to[i] = plus[i] - minus[i];
    };
    for (const int label : classes) copy(label);
    if (counted_) copy(view_->classes());
    return to;
  }

  // Beside the strip of a lane's column: where the rows of its bin stand in the open column.
  const Lane* positions(int address) {
    const auto [column, begin, end] = layout.spans[address];
    if (block_->placed.empty()) {
      block_->placed.assign(layout.spans.size(), false);
      block_->positions.resize(tags_.size());
    }
    Lane* const positions = &block_->positions[column * stride_];
    if (!block_->placed[address]) {
      block_->placed[address] = true;
      const auto items = view_->by_rank(column);
      const Lane* const of_row = &position_[column_ * view_->rows.size()];
      for (int at = begin; at < end; ++at) positions[at] = of_row[items[at].row];
    }
    return positions;
  }

 private:
  // The slabs of one column's edges, but for its two ends.
  struct Block {
    std::vector<Vector> whole, part;
    std::vector<Word> held;  // the positions of the rows in `part`, which were one side when it was poured
    Side side = kLeft;
    bool has_whole = false;
    std::vector<Lane> positions;
    std::vector<char> placed;  // by address

    void forget() {
      held.clear();
      placed.clear();
      has_whole = false;
    }
  };

  std::size_t words() const { return stride_ / kWordBits; }
  std::size_t block_size(int column) const { return (layout.edges(column).size() - 2) * slab_ + 1; }

  void load_strips() {
    const std::size_t rows = view_->rows.size();
    stride_ = round_up(rows + L::kLanes, kWordBits);
    for (auto* strips : {&tags_, &weights_, &cuttable_}) strips->resize(stride_ * view_->width());
    position_.resize(rows * view_->width());
    for (int column = 0; column < view_->width(); ++column) {
      stop_->tick(view_->size() / 256);
      const auto items = view_->by_rank(column);
      Lane *const tags = &tags_[column * stride_], *const weights = &weights_[column * stride_];
      Lane *const cuttable = &cuttable_[column * stride_], *const position = &position_[column * rows];
      const auto* const facts = histogram.rows.data();
      for (std::size_t at = 0; at < rows; ++at) {
        const int row = items[at].row;
        tags[at] = 2 * facts[row].label + kRight;
        weights[at] = facts[row].weight;
        cuttable[at] = -static_cast<Lane>(items[at].rank != items[std::min(at + 1, rows - 1)].rank);
        position[row] = at;
      }
    }
  }

  // The first columns keep their blocks. Those of a wide table that do not fit take turns with one more.
  void share_memory(std::size_t bytes) {
    std::size_t used = 0, held = 0;
    for (kept_ = 0; kept_ < view_->width(); ++kept_) {
      used += 2 * block_size(kept_) * sizeof(Vector) + tags_.size() * sizeof(Lane) + layout.spans.size();
      if (used > bytes / 3) break;
    }
    for (Block& block : blocks_) {
      block.forget();
      held += (block.whole.capacity() + block.part.capacity()) * sizeof(Vector) +
              block.positions.capacity() * sizeof(Lane);
    }
    if (held > bytes / 3) blocks_.clear();
    if (std::ssize(blocks_) <= kept_) blocks_.resize(kept_ + 1);
  }

  void move_cut(int column, int at) {
    const auto items = view_->by_rank(column);
    const bool is_near = column == cut_column_ || !cut_at_;
    const int first = is_near ? std::min(at, cut_at_) : 0,
              end = is_near ? std::max(at, cut_at_) : view_->size();
    moved_.resize(end - first + 1);
    std::size_t count = 0;
    for (int i = first; i < end; ++i) {
      moved_[count] = i;
      count += (tags_[column * stride_ + i] & 1) != (i >= at);
    }
    moved_.resize(count);
    for (int& i : moved_) {
      histogram.add(items[i].row, i >= at);
      i = items[i].row;
    }
    for (int k = 0; k < view_->width(); ++k) {
      stop_->tick(static_cast<int>(count / 256));
      Lane* const tags = &tags_[k * stride_];
      const Lane* const position = &position_[k * view_->rows.size()];
      for (const int row : moved_) tags[position[row]] ^= 1;
    }
    Vector *const left = totals_[kLeft].data(), *const right = totals_[kRight].data();
    for (std::size_t i = 0; i < slab_; ++i) right[i] += left[i];
    histogram.pour(left);
    histogram.clear();
    for (std::size_t i = 0; i < slab_; ++i) right[i] -= left[i];
    cut_column_ = column;
    cut_at_ = at;
  }

  // Makes the block hold whichever side takes the fewest rows to pour, from what it holds or from nothing.
  void update_part() {
    Block& block = *block_;
    const int rows = view_->size();
    const Lane* const tags = &tags_[column_ * stride_];
    wanted_.assign(words(), 0);
    for (int at = 0; at < rows; at += L::kLanes)
      wanted_[at / kWordBits] |= Word{L::mask((L::load(tags + at) & 1) == 0)} << (at % kWordBits);
    wanted_[rows / kWordBits] &= (Word{1} << (rows % kWordBits)) - 1;
    int changes = 0;
    for (std::size_t i = 0; i < block.held.size(); ++i) changes += std::popcount(block.held[i] ^ wanted_[i]);
    const int fewest_held = std::min(cut_at_, rows - cut_at_);
    const bool anew = block.held.empty() || std::min(changes, rows - changes) > fewest_held + rows / 8;
    block.side = !keeps(column_) ? side_ : 2 * (anew ? cut_at_ : changes) <= rows ? kLeft : kRight;
    if (block.side == kRight) {
      for (Word& word : wanted_) word = ~word;
      wanted_[rows / kWordBits] &= (Word{1} << (rows % kWordBits)) - 1;
      std::fill(wanted_.begin() + rows / kWordBits + 1, wanted_.end(), 0);
    }
    if (anew) {
      block.held.assign(words(), 0);
      block.part.assign(block_size(column_), Vector{});
    } else if (block.held == wanted_) {
      return;
    }
    for (std::size_t i = 0; i < wanted_.size(); ++i) block.held[i] ^= wanted_[i];
    pour(block.part, block.held);
    block.held = wanted_;
  }

  // Adds the rows at the `changed` positions of the open column if they are wanted, else removes them.
  void pour(std::vector<Vector>& slabs, const std::vector<Word>& changed) {
    const auto items = view_->by_rank(column_);
    const auto edges = layout.edges(column_);
    std::size_t word = 0;
    Word rest = changed[0];
    for (std::size_t edge = 1; edge + 1 < edges.size(); ++edge) {
      const std::size_t end = edges[edge].at;
      std::size_t poured = 0;
      for (;; rest = changed[++word]) {
        const bool is_last = word == end / kWordBits;
        Word bits = is_last ? rest & ((Word{1} << (end % kWordBits)) - 1) : rest;
        rest ^= bits;
        poured += std::popcount(bits);
        for (; bits; bits &= bits - 1) {
          const int bit = std::countr_zero(bits);
          histogram.add(items[word * kWordBits + bit].row, !(wanted_[word] >> bit & 1));
        }
        if (is_last) break;
      }
      histogram.pour(&slabs[(edge - 1) * slab_]);
      stop_->tick(static_cast<int>((poured * view_->width() + slab_) / 1024));
    }
    histogram.clear();
  }

  const View* view_ = nullptr;
  Stop* stop_ = nullptr;
  bool counted_ = false, is_whole_ = false;
  std::size_t slab_ = 0, stride_ = 0;  // the vectors of a slab, and the lanes of a strip
  int cut_column_ = 0, cut_at_ = 0, column_ = 0, kept_ = 0;
  Side side_ = kRight;
  std::vector<Lane> tags_, weights_, cuttable_;
  std::vector<Lane> position_;  // columns x rows
  std::vector<Vector> nothing_, totals_[2], scratch_;
  std::vector<Block> blocks_;
  Block* block_ = nullptr;
  std::vector<Word> wanted_;
  std::vector<int> moved_;
};

}  // namespace mintree::bins
