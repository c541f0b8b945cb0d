// The Python class of a kernel for the cheapest tree. `Engine` has
//   Engine(Problem, const Settings&),  void minimise(const Question&, Stop&),  Tally counters() const.
#pragma once

#include <algorithm>
#include <utility>

#include "common/problem.hpp"
#include "common/python.hpp"

namespace mintree {

using WideVector = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using LeafPair = std::pair<std::int64_t, std::int64_t>;  // a leaf's least rows and weight

inline Problem to_problem(const Matrix& ranks, const Vector& labels, const WideVector& weights,
                          const Vector& counts, LeafPair min_leaf, Cost error_cost, Cost cut_cost) {
  return {.table = to_table(ranks, labels),
          .weights = {weights.data(), weights.data() + weights.size()},
          .counts = {counts.data(), counts.data() + counts.size()},
          .min_leaf = {std::max<std::int64_t>(1, min_leaf.first), min_leaf.second},
          .error_cost = error_cost,
          .cut_cost = cut_cost};
}

template <class Engine>
void construct_minimiser(Engine* engine, const Matrix& ranks, const Vector& labels, const WideVector& weights,
                         const Vector& counts, LeafPair min_leaf, Cost error_cost, Cost cut_cost,
                         std::size_t memory_bytes, int threads, std::map<std::string, int> switches) {
  const nb::gil_scoped_release released;
  new (engine) Engine(to_problem(ranks, labels, weights, counts, min_leaf, error_cost, cut_cost),
                      Settings{memory_bytes, std::max(threads, 1), std::move(switches)});
}

// Returns the work that it counted.
template <class Engine>
std::int64_t ask_minimiser(Engine& engine, const Vector& rows, int size, int depth, Cost below, Cost enough,
                           std::function<void(const Tree&)> on_tree, std::function<void(Cost)> on_bound,
                           double seconds, std::function<void(std::int64_t)> on_work) {
  const Question question{.rows = {rows.data(), rows.size()},
                          .budget = Budget::of(size, depth),
                          .below = std::min(below, kEndless),
                          .enough = enough,
                          .on_tree = std::move(on_tree),
                          .on_bound = std::move(on_bound)};
  const nb::gil_scoped_release released;
  Stop stop = interruptible(seconds, std::move(on_work));
  stop.check();
  engine.minimise(question, stop);
  return stop.work();
}

template <class Engine>
void bind_minimiser(const nb::module_& module) {
  using namespace nb::literals;
  translate_stops();
  nb::class_<Engine>(module, "Engine")
      .def("__init__", construct_minimiser<Engine>, "ranks"_a, "labels"_a, "weights"_a, "counts"_a,
           "min_leaf"_a, "error_cost"_a, "cut_cost"_a, "memory_bytes"_a, "threads"_a, "switches"_a)
      .def("minimise", ask_minimiser<Engine>, "rows"_a, "size"_a, "depth"_a, "below"_a, "enough"_a,
           "on_tree"_a, "on_bound"_a.none(), "seconds"_a, "on_work"_a.none() = nb::none())
      .def("counters", &Engine::counters);
}

}  // namespace mintree
