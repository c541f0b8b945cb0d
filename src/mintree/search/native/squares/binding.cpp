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
using Reals = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void construct(Engine<Kernel>* engine, const Matrix& ranks, const Vector& labels, const WideVector& weights,
               const Vector& counts, LeafPair min_leaf, Cost error_cost, Cost cut_cost,
               std::size_t memory_bytes, int threads, const std::map<std::string, int>& switches,
               const Reals& sums, const Reals& squares, const WideVector& most_costs) {
  const nb::gil_scoped_release released;
  Problem problem = to_problem(ranks, labels, weights, counts, min_leaf, error_cost, cut_cost);
  for (int row = 0; row < problem.table.rows; ++row)
    problem.moments.push_back({sums(row), squares(row), most_costs(row)});
  new (engine) Engine<Kernel>(std::move(problem), Switches::of(switches), memory_bytes, std::max(threads, 1));
}

}  // namespace

MINTREE_KERNEL(module) {
  using namespace nb::literals;
  bind_engine<Kernel, construct>(module, "sums"_a, "squares"_a, "most_costs"_a);
}
