#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "common/python.hpp"
#include "errors/engine.hpp"

namespace {

using namespace mintree;
using namespace mintree::errors;
using namespace nb::literals;

std::vector<int> to_vector(const Vector& values) { return {values.data(), values.data() + values.size()}; }

void construct(Engine* engine, const Matrix& ranks, const Vector& labels, const Vector& weights,
               const Vector& overruled, std::size_t bytes, bool depth_two, bool neighbour_bound,
               bool similarity_bound, bool error_cache) {
  const nb::gil_scoped_release released;
  new (engine) Engine(Data(to_table(ranks, labels), to_vector(weights), to_vector(overruled)),
                      {depth_two, neighbour_bound, similarity_bound, error_cache}, bytes);
}

Tree grow(Engine& engine, const Tree& seed, int size, int depth, int enough, double seconds) {
  const nb::gil_scoped_release released;
  return engine.grow(seed, Budget::of(size, depth), enough, interruptible(seconds));
}

void minimise(Engine& engine, const Vector& rows, int size, int depth, int limit, int enough,
              const Engine::OnTree& on_tree, double seconds) {
  const nb::gil_scoped_release released;
  engine.minimise({rows.data(), rows.size()}, Budget::of(size, depth), limit, enough, on_tree,
                  interruptible(seconds));
}

std::vector<std::pair<const char*, std::int64_t>> counters(const Engine& engine) {
  const Counters& counted = engine.counters();
  return {{"nodes", counted.nodes},
          {"depth_two", counted.depth_two},
          {"neighbour_bound", counted.neighbour_bound},
          {"similarity_bound", counted.similarity_bound},
          {"error_cache", counted.error_cache}};
}

void bind_engine(const nb::module_& module) {
  nb::class_<Engine>(module, "Engine")
      .def("__init__", construct, "ranks"_a, "labels"_a, "weights"_a, "overruled"_a, "bytes"_a, "depth_two"_a,
           "neighbour_bound"_a, "similarity_bound"_a, "error_cache"_a)
      .def("grow", grow)
      .def("minimise", minimise)
      .def("counters", counters);
}

}  // namespace

MINTREE_KERNEL(module) {
  translate_stops();
  bind_engine(module);
}
