// Cuts each column of a view into bins, and gives each edge between two bins a place in a histogram.
//
// A histogram describes a set of rows. It has a plane for each class, with one number (a lane of a vector)
// for each edge of each column: the class's weight before that edge. Under a least leaf, one more plane holds
// the counts. Some of the edges are also coarse edges, at which the grid keeps a whole histogram.
//
//   a column's rows by rank     a a b | a b b | b a | a a      four bins
//   the plane of class a              2       3     4     6
//   the plane of class b              1       3     4     4
//   coarse edges              ^               ^           ^    two coarse bins
//
// A plane's lanes run down the vectors, not across them: the lane after element e of vector v is element e of
// vector v + 1. Running sums then take plain additions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "bins/resolution.hpp"
#include "bins/view.hpp"

namespace mintree::bins {

class Layout {
 public:
  // The cut at position `begin`, and those after it and before `end`, which are inside a bin.
  struct Span {
    int column = 0, begin = 0, end = 0;
  };
  struct Edge {
    int at;       // the position in its column
    int address;  // of its lane in a plane, if it has one
    bool inner;   // there are several values before the next
  };

  int lanes = 0, vectors = 0;         // of a plane
  int total = 0;                      // the address of the lane that counts every row
  std::vector<Span> spans;            // by address
  std::vector<std::uint32_t> slots;   // rows x columns: the first lane that counts the row
  std::vector<std::uint32_t> firsts;  // the first lane of each column but the first

  // A column should have `bins` bins, or if that is 0, as many as the resolution says, up to `most_bins`.
  void fit(const View& view, int lanes_per_vector, Resolution resolution, int bins, int most_bins,
           Stop& stop) {
    edges_.clear();
    first_edge_.assign(1, 0);
    for (int column = 0; column < view.width(); ++column) {
      stop.tick(view.size() / 128);
      add_edges(view, column, resolution.fine, bins, most_bins);
      first_edge_.push_back(static_cast<int>(edges_.size()));
    }
    lanes = 1;
    for (Edge& edge : edges_) lanes += edge.address = has_lane(view, edge);  // until it gets its address
    vectors = (lanes + lanes_per_vector - 1) / lanes_per_vector;
    place_lanes(view, lanes_per_vector, stop);
    place_coarse_edges(resolution.coarse / resolution.fine);
  }

  // From position 0 to the last.
  std::span<const Edge> coarse_edges(int column) const {
    return {coarse_edges_.begin() + first_coarse_[column], coarse_edges_.begin() + first_coarse_[column + 1]};
  }

 private:
  // The ends of a column cut nothing, and need a lane only to bound the bin beside them.
  static bool has_lane(const View& view, const Edge& edge) {
    if (edge.at == 0) return edge.inner;
    return edge.at < view.size() || (&edge - 1)->inner;
  }

  // Bins share the mass evenly. Their number grows with its root, and shrinks with that of the classes.
  void add_edges(const View& view, int column, double scale, int bins, int most_bins) {
    const auto items = view.by_rank(column);
    values_.resize(items.size() + 1);
    std::int64_t mass = 0;
    std::size_t count = 0;
    for (int at = 0, rank = -1, label = 0; at < view.size(); ++at) {
      const int here = view.rows[items[at].row].label;
      values_[count] = {at, mass};
      count += items[at].rank != rank;
      mass += here == label ? 1 : 1 + kChangeMass;
      rank = items[at].rank;
      label = here;
    }
    values_[count] = {view.size(), mass};
    if (!bins)
      bins = 2 + static_cast<int>(scale *
                                  std::sqrt(static_cast<double>(mass) / kChangeMass / (view.classes / 2.0)));
    bins = std::min(bins, most_bins);
    const std::int64_t quota = std::cmp_less_equal(count, bins + bins / 2) ? 0 : mass / bins;
    for (auto first = values_.begin(), end = first + count; first != end;) {
      const auto beyond = std::ranges::upper_bound(first + 1, end + 1, first->mass + quota, {}, &Value::mass);
      const auto next = std::max(first + 1, beyond - 1);
      edges_.push_back({first->at, 0, next != first + 1});
      first = next;
    }
    edges_.push_back({view.size(), 0, false});
  }

  // Rows beyond a column's last lane fall to the next lane, so each column adds the same to a running sum.
  void place_lanes(const View& view, int lanes_per_vector, Stop& stop) {
    spans.assign(static_cast<std::size_t>(vectors) * lanes_per_vector, {});
    slots.resize(view.rows.size() * view.width());
    firsts.clear();
    int address = 0;
    for (int column = 0; column < view.width(); ++column) {
      stop.tick(view.size() / 256);
      if (column) firsts.push_back(address);
      const auto items = view.by_rank(column);
      for (int index = first_edge_[column], at = 0; index < first_edge_[column + 1]; ++index) {
        Edge& edge = edges_[index];
        for (; at < edge.at; ++at) slots[items[at].row * view.columns.size() + column] = address;
        if (!edge.address) continue;
        edge.address = address;
        spans[address] = {column, at, edge.inner ? edges_[index + 1].at : at};
        address += lanes_per_vector;
        if (address >= std::ssize(spans)) address += 1 - static_cast<int>(spans.size());
      }
    }
    total = address;
  }

  void place_coarse_edges(double share) {
    coarse_edges_.clear();
    first_coarse_.assign(1, 0);
    for (std::size_t column = 0; column + 1 < first_edge_.size(); ++column) {
      const int first = first_edge_[column], bins = first_edge_[column + 1] - first - 1;
      const int coarse_bins = std::min(bins, 2 + static_cast<int>(share * bins));
      for (int i = 0, edge = 0; i <= coarse_bins; ++i) {
        const int next = (i + 1) * bins / coarse_bins;
        coarse_edges_.push_back(edges_[first + edge]);
        coarse_edges_.back().inner |= next > edge + 1;
        edge = next;
      }
      first_coarse_.push_back(static_cast<int>(coarse_edges_.size()));
    }
  }

  struct Value {
    int at;
    std::int64_t mass;  // before it
  };

  std::vector<Edge> edges_, coarse_edges_;
  std::vector<int> first_edge_, first_coarse_;
  std::vector<Value> values_;
};

}  // namespace mintree::bins
