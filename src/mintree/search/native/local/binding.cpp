#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "common/minimiser.hpp"
#include "local/search.hpp"

namespace {

using namespace mintree;
using namespace mintree::local;

void construct(Search* search, const Matrix& ranks, const Vector& labels, const WideVector& weights,
               const Vector& counts, int min_leaf, Cost error_cost, Cost cut_cost) {
  const nb::gil_scoped_release released;
  new (search) Search(to_problem(ranks, labels, weights, counts, min_leaf, error_cost, cut_cost));
}

template <auto kMethod>
Tree call(Search& search, const Tree& tree, int size, int depth, Cost enough, int effort, double seconds) {
  const nb::gil_scoped_release released;
  Stop stop = interruptible(seconds);
  return (search.*kMethod)(tree, {Budget::of(size, depth), enough}, effort, stop);
}

}  // namespace

MINTREE_KERNEL(module) {
  nb::class_<Search>(std::as_const(module), "Search")
      .def("__init__", construct)
      .def("grow", call<&Search::grow>)
      .def("improve", call<&Search::improve>);
}
