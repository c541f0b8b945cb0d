// For either side of one cut through a view, the histogram of the rows before each coarse edge of each
// column.
//
// That answers "cut at this coarse edge, then at any edge" without touching a row. When the cut moves, only
// the rows that changed sides are added or removed. Only one side is kept: the other is the whole less that
// one.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "bins/sorted_columns.hpp"

namespace mintree::bins {

template <class Lane>
class Grid {
  using L = Lanes<Lane>;
  using Vector = typename L::Vector;

 public:
  Layout layout;
  SortedColumns<Lane> sorted;
  Work work;
  RowBatch<Lane> batch;
  std::vector<int> classes;  // those with weight on the side in focus

  void load(const Instance& instance, const View& view, int shift, Resolution resolution,
            const Switches& switches, std::size_t bytes, Stop& stop) {
    view_ = &view;
    stop_ = &stop;
    counted_ = instance.min_leaf.binds();
    const std::size_t planes = view.classes + counted_;
    // A column can get twice the bins that it is meant to, and its block may take a quarter of the bytes.
    const double most_bins =
        std::sqrt(static_cast<double>(bytes) / (16.0 * sizeof(Lane) * planes * view.width()));
    layout.fit(view, L::kLanes, resolution, switches[kBins],
               static_cast<int>(std::clamp(most_bins, 1.0, 1e4)), stop);
    batch.load(view, layout, shift, instance, switches[kRowBits], stop);
    histogram_size_ = planes * layout.vectors;
    for (auto* histogram : {&nothing_, &totals_[kLeft], &totals_[kRight], &scratch_})
      histogram->assign(histogram_size_ + 1, Vector{});
    sorted.load(view, batch.rows, stop);
    share_memory(bytes);
    moves_.resize(view.size() + 1);
    for (int row = 0; row < view.size(); ++row) moves_[row] = {row, row, false};
    batch.gather({moves_.data(), view.rows.size()});
    batch.add_to(totals_[kRight].data());
    batch.clear();
    cut_column_ = cut_at_ = 0;
  }

  const View& view() const { return *view_; }
  Side side() const { return side_; }
  const Vector* nothing() const { return nothing_.data(); }
  const Vector* total() const { return totals_[side_].data(); }
  void tick(int micros) const { stop_->tick(micros); }
  bool keeps(int column) const { return column < kept_; }

  Lane read(const Vector* histogram, std::size_t plane, int address) const {
    return L::scalars(histogram + plane * layout.vectors)[address];
  }

  // Turns to one side of the cut at position `at` of `column`.
  void focus(int column, int at, Side side, Stop& stop) {
    stop_ = &stop;
    if (at != cut_at_ || (at && column != cut_column_)) move_cut(column, at);
    side_ = side;
    classes.clear();
    for (int label = 0; label < view_->classes; ++label)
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
      wanted_.assign(words(), 0);
      invert_wanted();
      block_->whole.assign(block_size(column), Vector{});
      update(block_->whole, wanted_);
      block_->has_whole = true;
    }
  }

  // The histogram of the rows before a coarse edge of the open column. It lasts until the next call.
  const Vector* before(int edge) {
    if (is_whole_) return &block_->whole[(edge - 1) * histogram_size_];
    return block_->side == side_ ? &block_->part[(edge - 1) * histogram_size_] : copy_before(edge);
  }

  Vector* copy_before(int edge) {
    const std::size_t first = (edge - 1) * histogram_size_, vectors = layout.vectors;
    const bool is_part = !is_whole_ && block_->side == side_;
    const Vector* const plus = !edge ? nothing() : is_part ? &block_->part[first] : &block_->whole[first];
    const Vector* const minus = !edge || is_part || is_whole_ ? nothing() : &block_->part[first];
    Vector* const to = scratch_.data();
    const auto copy = [&](std::size_t plane) {
#pragma GCC unroll 4
      for (std::size_t i = plane * vectors, end = i + vectors; i < end; ++i) to[i] = plus[i] - minus[i];
    };
    for (const int label : classes) copy(label);
    work.swept += 4 * classes.size() * vectors;
    if (counted_) copy(view_->classes);
    return to;
  }

  // Where the rows of a lane's bin stand in the open column, by their position in the bin's own column.
  const Lane* positions(int address) {
    const auto [column, begin, end] = layout.spans[address];
    if (block_->placed.empty()) {
      block_->placed.assign(layout.spans.size(), false);
      block_->positions.resize(sorted.size());
    }
    Lane* const positions = &block_->positions[column * sorted.stride()];
    if (!block_->placed[address]) {
      block_->placed[address] = true;
      const auto items = view_->by_rank(column);
      const Lane* const of_row = sorted.positions(column_);
      for (int at = begin; at < end; ++at) positions[at] = of_row[items[at].row];
    }
    return positions;
  }

 private:
  // The histograms at one column's coarse edges, but for its two ends.
  struct Block {
    std::vector<Vector> whole, part;
    std::vector<Word> held;  // the positions of the rows in `part`, which were one side at its last update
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

  std::size_t words() const { return sorted.stride() / kWordBits; }
  std::size_t block_size(int column) const {
    return (layout.coarse_edges(column).size() - 2) * histogram_size_ + 1;
  }

  // The first columns keep their blocks. Those of a wide table that do not fit take turns with one more.
  void share_memory(std::size_t bytes) {
    std::size_t used = 0, held = 0;
    for (kept_ = 0; kept_ < view_->width(); ++kept_) {
      used += 2 * block_size(kept_) * sizeof(Vector) + sorted.size() * sizeof(Lane) + layout.spans.size();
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
    const Lane* const tags = sorted[column].tags;
    std::size_t count = 0;
    for (int i = first; i < end; ++i) {
      moves_[count] = {i, items[i].row, i >= at};
      count += (tags[i] & 1) != (i >= at);
    }
    const std::span<const Move> moves(moves_.data(), count);
    batch.gather(moves);
    sorted.switch_sides(moves, *stop_);
    Vector *const left = totals_[kLeft].data(), *const right = totals_[kRight].data();
    for (std::size_t i = 0; i < histogram_size_; ++i) right[i] += left[i];
    batch.add_to(left);
    batch.clear();
    for (std::size_t i = 0; i < histogram_size_; ++i) right[i] -= left[i];
    cut_column_ = column;
    cut_at_ = at;
  }

  void invert_wanted() {
    const int rows = view_->size();
    for (int word = 0; word < rows / kWordBits; ++word) wanted_[word] = ~wanted_[word];
    wanted_[rows / kWordBits] ^= (Word{1} << (rows % kWordBits)) - 1;
  }

  // Makes the block hold whichever side takes the fewest rows to move, from what it holds or from nothing.
  void update_part() {
    Block& block = *block_;
    const int rows = view_->size();
    const Lane* const tags = sorted[column_].tags;
    wanted_.assign(words(), 0);
    for (int at = 0; at < rows; at += L::kLanes)
      wanted_[at / kWordBits] |= Word{L::mask((L::load(tags + at) & 1) == 0)} << (at % kWordBits);
    wanted_[rows / kWordBits] &= (Word{1} << (rows % kWordBits)) - 1;
    int changes = 0;
    for (std::size_t i = 0; i < block.held.size(); ++i) changes += std::popcount(block.held[i] ^ wanted_[i]);
    const int fewest_held = std::min(cut_at_, rows - cut_at_);
    const bool anew = block.held.empty() || std::min(changes, rows - changes) > fewest_held + rows / 8;
    block.side = !keeps(column_) ? side_ : 2 * (anew ? cut_at_ : changes) <= rows ? kLeft : kRight;
    if (block.side == kRight) invert_wanted();
    if (anew) {
      block.held.assign(words(), 0);
      block.part.assign(block_size(column_), Vector{});
    } else if (block.held == wanted_) {
      return;
    }
    for (std::size_t i = 0; i < wanted_.size(); ++i) block.held[i] ^= wanted_[i];
    update(block.part, block.held);
    block.held = wanted_;
  }

  // Adds the rows at the `changed` positions of the open column if they are wanted, else removes them.
  void update(std::vector<Vector>& histograms, const std::vector<Word>& changed) {
    const auto items = view_->by_rank(column_);
    const auto coarse_edges = layout.coarse_edges(column_);
    // Listing the rows first lets the processor fetch many at once.
    const int last = coarse_edges[coarse_edges.size() - 2].at;
    Move* end = moves_.data();
    for (int word = 0; word * kWordBits < last; ++word)
      for (Word bits = changed[word]; bits; bits &= bits - 1) {
        const int bit = std::countr_zero(bits), at = word * kWordBits + bit;
        *end++ = {at, items[at].row, !(wanted_[word] >> bit & 1)};
      }
    const Move* next = moves_.data();
    for (std::size_t edge = 1; edge + 1 < coarse_edges.size(); ++edge) {
      const Move* const first = std::exchange(next, batch.gather({next, end}, coarse_edges[edge].at));
      work.updated += 5 * batch.add_to(&histograms[(edge - 1) * histogram_size_]);
      stop_->tick(static_cast<int>(((next - first) * batch.additions() + histogram_size_) / 512));
    }
    batch.clear();
  }

  const View* view_ = nullptr;
  Stop* stop_ = nullptr;
  bool counted_ = false, is_whole_ = false;
  std::size_t histogram_size_ = 0;  // in vectors
  int cut_column_ = 0, cut_at_ = 0, column_ = 0, kept_ = 0;
  Side side_ = kRight;
  std::vector<Vector> nothing_, totals_[2], scratch_;
  std::vector<Block> blocks_;
  Block* block_ = nullptr;
  std::vector<Word> wanted_;
  std::vector<Move> moves_;
};

}  // namespace mintree::bins
