// The Python binding of the search for the least squared error; search/squares.py wraps it.
//
// It is the search of `bins`, with this folder's loss and its solver of the last two levels.
#define MINTREE_LOSS "squares/loss.hpp"

#include "driver/binding.hpp"

#include <utility>

#include "bins/kernel.hpp"
#include "squares/depth_two.hpp"

namespace {

using namespace mintree;
using Kernel = bins::Kernel<squares::DepthTwo>;

void construct(Engine<Kernel>* engine, const Matrix& ranks, const Vector& labels, const WideVector& weights,
               const Vector& counts, LeafPair min_leaf, Cost error_cost, Cost cut_cost,
               std::size_t memory_bytes, int threads, const std::map<std::string, int>& switches,
               const RealVector& sums, const RealVector& squares, const WideVector& most_costs,
               double class_target) {
  const nb::gil_scoped_release released;
  Problem problem = to_problem(ranks, labels, weights, counts, min_leaf, error_cost, cut_cost);
  new (engine) Engine<Kernel>(with_moments(std::move(problem), sums, squares, most_costs, class_target),
                              Switches::of(switches), memory_bytes, std::max(threads, 1));
}

}  // namespace

MINTREE_KERNEL(module) {
  using namespace nb::literals;
  bind_engine<Kernel, construct>(module, "sums"_a, "squares"_a, "most_costs"_a, "class_target"_a);
}
