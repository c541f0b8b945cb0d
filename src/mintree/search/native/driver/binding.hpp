// The Python class of an Engine. search/fewest_errors.py wraps it, and _bitsets.pyi describes it.
#pragma once

#include <algorithm>
#include <utility>

#include "common/python_problem.hpp"
#include "driver/engine.hpp"

namespace mintree {

template <class Kernel>
void construct_engine(Engine<Kernel>* engine, const Matrix& ranks, const Vector& labels,
                      const WideVector& weights, const Vector& counts, LeafPair min_leaf, Cost error_cost,
                      Cost cut_cost, std::size_t memory_bytes, int threads,
                      const std::map<std::string, int>& switches) {
  const nb::gil_scoped_release released;
  new (engine) Engine<Kernel>(to_problem(ranks, labels, weights, counts, min_leaf, error_cost, cut_cost),
                              Switches::of(switches), memory_bytes, std::max(threads, 1));
}

// Returns the work that it counted.
template <class Kernel>
std::int64_t minimise(Engine<Kernel>& engine, int size, int depth, Cost below, Cost enough,
                      std::function<void(const Tree&)> on_tree, std::function<void(Cost)> on_bound,
                      double seconds, std::function<void(std::int64_t)> on_work,
                      std::function<Cost(double)> pace) {
  const Question question{Budget::of(size, depth), std::min(below, kEndless), enough,
                          std::move(on_tree),      std::move(on_bound),       std::move(pace)};
  const nb::gil_scoped_release released;
  Stop stop = interruptible(seconds, std::move(on_work));
  stop.check();
  engine.minimise(question, stop);
  return stop.work();
}

// `construct` takes what `construct_engine` does, and then the arguments that are named in `more`.
template <class Kernel, auto construct = construct_engine<Kernel>>
void bind_engine(const nb::module_& module, auto... more) {
  using namespace nb::literals;
  translate_stops();
  nb::class_<Engine<Kernel>>(module, "Engine")
      .def("__init__", construct, "ranks"_a, "labels"_a, "weights"_a, "counts"_a, "min_leaf"_a,
           "error_cost"_a, "cut_cost"_a, "memory_bytes"_a, "threads"_a, "switches"_a, more...)
      .def("minimise", minimise<Kernel>, "size"_a, "depth"_a, "below"_a, "enough"_a, "on_tree"_a,
           "on_bound"_a.none(), "seconds"_a, "on_work"_a.none() = nb::none(), "pace"_a.none() = nb::none())
      .def("counters", &Engine<Kernel>::counters);
}

}  // namespace mintree
