// Cuts each column of a view into bins, and gives each edge between bins a lane. Some of the edges are also
// stations, at which the grid keeps a slab.
//
// A plane holds one number for each lane. Its lanes run down the vectors, not across them: the lane after
// element e of vector v is element e of vector v + 1. Running sums then take plain additions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "bins/grain.hpp"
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

  int vectors = 0;                    // of a plane
  int total = 0;                      // the address of the lane that counts every row
  std::vector<Span> spans;            // by address
  std::vector<std::uint32_t> slots;   // rows x columns: the first lane that counts the row
  std::vector<std::uint32_t> firsts;  // the first lane of each column but the first

  // A column should have `bins` bins, or if that is 0, as many as the grain says, up to `most_bins`.
  void fit(const View& view, int lanes_per_vector, Grain grain, int bins, int most_bins, Stop& stop) {
    edges_.clear();
    first_edge_.assign(1, 0);
    for (int column = 0; column < view.width(); ++column) {
      stop.tick(view.size() / 128);
      add_edges(view, column, grain.lanes, bins, most_bins);
      first_edge_.push_back(static_cast<int>(edges_.size()));
    }
    int lanes = 1;
    for (Edge& edge : edges_) lanes += edge.address = has_lane(view, edge);
    vectors = (lanes + lanes_per_vector - 1) / lanes_per_vector;
    place_lanes(view, lanes_per_vector, stop);
    place_stations(grain.stations / grain.lanes);
  }

  // From position 0 to the last.
  std::span<const Edge> stations(int column) const {
    return {stations_.begin() + first_station_[column], stations_.begin() + first_station_[column + 1]};
  }

 private:
  // The ends of a column cut nothing, and need a lane only to bound the bin beside them.
  static bool has_lane(const View& view, const Edge& edge) {
    if (edge.at == 0) return edge.inner;
    return edge.at < view.size() || (&edge - 1)->inner;
  }

  // Bins share the changes of class evenly: a long run of one class holds few cuts worth a closer look.
  void add_edges(const View& view, int column, double scale, int bins, int most_bins) {
    const auto items = view.by_rank(column);
    values_.resize(items.size() + 1);
    std::int64_t mass = 0;
    std::size_t count = 0;
    for (int at = 0, rank = -1, label = 0; at < view.size(); ++at) {
      const int here = view.rows[items[at].row].label;
      values_[count] = {at, mass};
      count += items[at].rank != rank;
      mass += 1 + static_cast<int>(kChangeMass) * (here != label);
      rank = items[at].rank;
      label = here;
    }
    values_[count] = {view.size(), mass};
    if (!bins)
      bins = 2 + static_cast<int>(scale * std::sqrt(static_cast<double>(mass) / kChangeMass) /
                                  std::pow(view.classes() / 2.0, kClassPower));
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

  void place_stations(double share) {
    stations_.clear();
    first_station_.assign(1, 0);
    for (std::size_t column = 0; column + 1 < first_edge_.size(); ++column) {
      const int first = first_edge_[column], bins = first_edge_[column + 1] - first - 1;
      const int stretches = std::min(bins, 2 + static_cast<int>(share * bins));
      for (int i = 0, edge = 0; i <= stretches; ++i) {
        const int next = (i + 1) * bins / stretches;
        stations_.push_back(edges_[first + edge]);
        stations_.back().inner |= next > edge + 1;
        edge = next;
      }
      first_station_.push_back(static_cast<int>(stations_.size()));
    }
  }

  struct Value {
    int at;
    std::int64_t mass;  // before it
  };

  std::vector<Edge> edges_, stations_;
  std::vector<int> first_edge_, first_station_;
  std::vector<Value> values_;
};

}  // namespace mintree::bins
