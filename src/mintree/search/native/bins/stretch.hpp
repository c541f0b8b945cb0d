// The cuts between two stations of the grid's open column, and the slab for any of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "bins/grid.hpp"

namespace mintree::bins {

template <class Lane>
class Stretch {
  using Vector = typename Lanes<Lane>::Vector;

 public:
  // A cut, with what lies between the first station and it.
  struct Halt {
    int rows = 0;
    std::int64_t weight = 0, count = 0;
  };

  // Lists the side's rows after `station`. Halt 0 is at that station, and the last halt at the next.
  void load(Grid<Lane>& grid, int column, int station) {
    grid_ = &grid;
    const auto stations = grid.layout.stations(column);
    const auto items = grid.view().by_rank(column);
    const Lane* const tags = grid.strips[column].tags;
    const int begin = stations[station].at, end = stations[station + 1].at;
    grid.work.stepped += 100 + 5 * (end - begin);
    if (std::ssize(members_) <= end - begin) {
      members_.resize(end - begin + 1);
      halts_.resize(members_.size());
    }
    int size = 0;
    for (int at = begin; at < end; ++at) {
      members_[size] = {at, items[at].row, false};
      size += (tags[at] & 1) == grid.side();
    }
    Halt halt;
    int last = 0;
    for (int rank = -1; halt.rows < size; ++halt.rows) {
      const View::Item item = items[members_[halt.rows].at];
      halts_[last] = halt;
      last += item.rank != std::exchange(rank, item.rank);
      halt.weight += grid.histogram.rows[item.row].weight;
      halt.count += grid.histogram.rows[item.row].count;
    }
    halts_[last_ = last] = halt;
    slab_ = grid.copy_before(station);
    poured_ = 0;
  }

  int last() const { return last_; }
  const Halt& operator[](int halt) const { return halts_[halt]; }
  int position(int halt) const { return members_[halts_[halt].rows - 1].at + 1; }

  // The slab of all the side's rows before a halt. It lasts until the next call.
  const Vector* before(int halt) {
    const int rows = halts_[halt].rows;
    const std::span moves(&members_[std::min(poured_, rows)], std::abs(rows - poured_));
    for (Move& move : moves) move.removes = rows < poured_;
    poured_ = rows;
    grid_->histogram.add(moves);
    grid_->work.stepped += moves.size() * (8 + 3 * grid_->view().width() / 2);
    grid_->work.swept += 3 * grid_->histogram.pour(slab_);
    grid_->histogram.clear();
    return slab_;
  }

 private:
  Grid<Lane>* grid_ = nullptr;
  std::vector<Move> members_;
  std::vector<Halt> halts_;
  Vector* slab_ = nullptr;
  int last_ = 0, poured_ = 0;
};

}  // namespace mintree::bins
