// The Python classes for near-optimal trees. search/near_optimal.py wraps them, and _alternatives.pyi
// describes them.
#include "alternatives/counter.hpp"
#include "alternatives/listing.hpp"
#include "common/python.hpp"

namespace mintree::alternatives {
namespace {

template <class Number>
using Array = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Halves = std::pair<std::uint64_t, std::uint64_t>;  // of a Count: the high one, and the low one

struct Graph {
  Graph(Data data, std::int64_t bytes, bool vectors)
      : search(std::move(data), bytes, vectors), counter(search) {}

  Search search;
  Counter counter;
  Count counted = 0;
};

void construct(Graph* graph, const Matrix& ranks, const Vector& labels, const Array<std::int64_t>& weights,
               const Vector& counts, std::pair<std::int64_t, std::int64_t> min_leaf, Cost error_cost,
               Cost cut_cost, int loss, double loss_cost, const Array<double>& targets,
               std::vector<int> groups, std::function<double(const std::vector<int>&)> own_loss,
               std::int64_t memory_bytes, bool vectors) {
  Data data;
  data.table = to_table(ranks, labels);
  data.weights.assign(weights.data(), weights.data() + weights.size());
  data.counts.assign(counts.data(), counts.data() + counts.size());
  data.targets.assign(targets.data(), targets.data() + targets.size());
  data.groups = std::move(groups);
  std::tie(data.min_rows, data.min_weight) = min_leaf;
  data.loss = static_cast<Loss>(loss), data.own_loss = std::move(own_loss);
  data.error_cost = error_cost, data.cut_cost = cut_cost, data.loss_cost = loss_cost;
  new (graph) Graph(std::move(data), memory_bytes, vectors);
}

void start(Resources& resources, double seconds) {
  resources.stop = interruptible(seconds);
  resources.stop.check();
}

void count(Graph& graph, int size, int depth, Cost bound, double seconds) {
  graph.counted = 0;
  start(graph.search.resources, seconds);
  graph.counter.count(Shape::of(depth, size), bound, graph.counted);
}

std::vector<Tree> trees(Graph& graph, int size, int depth, Cost bound, const std::vector<Halves>& halves,
                        double seconds) {
  start(graph.search.resources, seconds);
  std::vector<Count> numbers;
  numbers.reserve(halves.size());
  for (const auto& [high, low] : halves) numbers.push_back(Count{high} << 64 | low);
  return graph.counter.trees(Shape::of(depth, size), bound, numbers);
}

std::unique_ptr<Listing> listing(Graph& graph, int size, int depth, Cost bound, bool is_distinct,
                                 double seconds) {
  start(graph.search.resources, seconds);
  return std::make_unique<Listing>(graph.search, Shape::of(depth, size), bound, is_distinct);
}

std::optional<std::pair<Cost, Tree>> next(Listing& listing, double seconds) {
  start(listing.resources(), seconds);
  return listing.next();
}

}  // namespace
}  // namespace mintree::alternatives

MINTREE_KERNEL(module) {
  using namespace mintree;
  using namespace mintree::alternatives;
  translate_stops();
  nb::class_<Listing>(module, "Listing").def("next", next, WithoutGil());
  nb::class_<Graph>(module, "Graph")
      .def("__init__", construct)
      .def("count", count, WithoutGil())
      .def("counted", [](const Graph& graph) { return Halves(graph.counted >> 64, graph.counted); })
      .def("trees", trees, WithoutGil())
      .def("listing", listing, WithoutGil(), nb::keep_alive<0, 1>());
}
