// The Python binding of the core-guided search and of the local searches; search/cores.py wraps it.

#include <limits>
#include <map>
#include <string>

#include "common/python.hpp"
#include "cores/perfect_annealer.hpp"
#include "cores/prover.hpp"
#include "cores/squeeze.hpp"

namespace mintree::cores {
namespace {

std::unique_ptr<Prover> new_prover(const Matrix& ranks, const Vector& labels,
                                   const std::map<std::string, bool>& on, int threads, std::int64_t bytes) {
  const Switches switches{.core_store = on.at("core_store"),
                          .recent = on.at("recent"),
                          .reach = on.at("reach"),
                          .pooling = on.at("pooling"),
                          .interior = on.at("interior"),
                          .groups = on.at("groups"),
                          .deepest = on.at("deepest"),
                          .liked_rows = on.at("liked_rows"),
                          .class_bound = on.at("class_bound"),
                          .log_lemmas = on.at("log_lemmas")};
  const nb::gil_scoped_release released;
  return make_prover(to_table(ranks, labels), switches, threads, bytes);
}

template <class Number>
nb::bytes as_bytes(const std::vector<Number>& numbers) {
  return nb::bytes(numbers.data(), numbers.size() * sizeof(Number));
}

void bind_proof(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& error, void*) {
    try {
      std::rethrow_exception(error);
    } catch (const SpoolFailure& failure) {
      PyErr_SetString(nb::module_::import_("mintree.errors").attr("InputError").ptr(), failure.what());
    }
  });
  nb::class_<Proof>(module, "Proof")
      .def(
          "trim",
          [](const Proof& proof) {
            Stop stop = interruptible(std::numeric_limits<double>::infinity());
            return std::make_unique<TrimmedProof>(proof, stop);
          },
          WithoutGil());
  nb::class_<TrimmedProof>(module, "TrimmedProof")
      .def_prop_ro("lemmas", &TrimmedProof::lemmas)
      .def_prop_ro("slots", &TrimmedProof::slots)
      .def("next_batch", [](TrimmedProof& proof) {
        const auto [budget, slots, rows, hints] = proof.next_batch();
        return nb::make_tuple(budget.size, budget.depth, as_bytes(slots), as_bytes(rows), as_bytes(hints));
      });
}

void bind_prover(nb::module_& module) {
  module.def("prover", new_prover);
  nb::class_<Prover>(module, "Prover")
      .def(
          "decide",
          [](Prover& prover, int size, int depth, std::int64_t work, double seconds, int most_side) {
            Stop stop = interruptible(seconds);
            Verdict verdict = prover.decide(Budget::of(size, depth).with_sides(most_side), work, stop);
            return std::pair{std::move(verdict.tree), verdict.refuted};
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg() = Budget::kAnySide, WithoutGil())
      .def("proof", [](Prover& prover, int size, int depth) { return prover.proof(Budget::of(size, depth)); })
      .def("note_best_size", &Prover::note_best_size)
      .def_prop_ro("row_order", &Prover::row_order)
      .def_prop_ro("others_are_idle", &Prover::others_are_idle)
      .def_prop_ro("work", &Prover::work)
      .def_prop_ro("counters", [](Prover& prover) {
        const Counters counters = prover.counters();
        nb::dict named;
        for (int counter = 0; counter < kCounterCount; ++counter)
          named[kCounterNames[counter]] = counters[counter];
        return named;
      });
}

template <class Searcher>
nb::class_<Searcher> bind_local_search(nb::module_& module, const char* name) {
  return nb::class_<Searcher>(module, name)
      .def("start", &Searcher::start)
      .def(
          "improve",
          [](Searcher& search, std::int64_t work, int enough, double seconds) {
            Stop stop = interruptible(seconds);
            search.improve(work, enough, stop);
          },
          WithoutGil())
      .def_prop_ro("best", &Searcher::best)
      .def_prop_ro("size", &Searcher::size)
      .def_prop_ro("moves", &Searcher::moves);
}

void bind_local_searches(nb::module_& module) {
  bind_local_search<PerfectAnnealer>(module, "Annealing")
      .def(
          "__init__",
          [](PerfectAnnealer* self, const Matrix& ranks, const Vector& labels, Prover* whole,
             double seconds) {
            const nb::gil_scoped_release released;
            Stop stop = interruptible(seconds);
            new (self) PerfectAnnealer(to_table(ranks, labels), whole, stop);
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::keep_alive<1, 4>())
      .def("limit_depth", &PerfectAnnealer::limit_depth)
      .def_prop_ro("improvements", &PerfectAnnealer::improvements);
  bind_local_search<Squeeze>(module, "Squeeze")
      .def("__init__", [](Squeeze* self, const Matrix& ranks,
                          const Vector& labels) { new (self) Squeeze(to_table(ranks, labels)); })
      .def_ro_static("most_rows", &Squeeze::kMostRows);
}

}  // namespace
}  // namespace mintree::cores

MINTREE_KERNEL(module) {
  mintree::translate_stops();
  mintree::cores::bind_proof(module);
  mintree::cores::bind_prover(module);
  mintree::cores::bind_local_searches(module);
}
