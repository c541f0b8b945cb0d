// The Python binding of greedy growth and local search for trees with errors; search/local.py wraps it.
#include <utility>

#include "common/python_problem.hpp"
#include "local/search.hpp"

namespace {

using namespace mintree;
using namespace mintree::local;

void construct(Search* search, const Matrix& ranks, const Vector& labels, const WideVector& weights,
               const Vector& counts, LeafPair min_leaf, Cost error_cost, Cost cut_cost) {
  const nb::gil_scoped_release released;
  new (search) Search(to_problem(ranks, labels, weights, counts, min_leaf, error_cost, cut_cost));
}

void construct_for_squares(Search* search, const Matrix& ranks, const Vector& labels,
                           const WideVector& weights, const Vector& counts, LeafPair min_leaf,
                           Cost error_cost, Cost cut_cost, const RealVector& sums, const RealVector& squares,
                           const WideVector& most_costs, double class_target) {
  const nb::gil_scoped_release released;
  Problem problem = to_problem(ranks, labels, weights, counts, min_leaf, error_cost, cut_cost);
  new (search) Search(with_moments(std::move(problem), sums, squares, most_costs, class_target));
}

// Returns the tree, and the work that it counted.
template <auto kMethod>
std::pair<Tree, std::int64_t> call(Search& search, const Tree& tree, int size, int depth, Cost enough,
                                   int effort, double seconds) {
  const nb::gil_scoped_release released;
  Stop stop = interruptible(seconds);
  const std::int64_t before = search.work();
  Tree found = (search.*kMethod)(tree, {Budget::of(size, depth), enough}, effort, stop);
  return {std::move(found), search.work() - before};
}

}  // namespace

MINTREE_KERNEL(module) {
  nb::class_<Search>(std::as_const(module), "Search")
      .def("__init__", construct)
      .def("__init__", construct_for_squares)
      .def("grow", call<&Search::grow>)
      .def("improve", call<&Search::improve>);
}
