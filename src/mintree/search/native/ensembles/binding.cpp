// The Python binding of the core-guided search for ensembles; search/ensembles.py wraps it.

#include <map>
#include <memory>
#include <new>
#include <string>

#include "common/nearness.hpp"
#include "common/python.hpp"
#include "ensembles/search.hpp"

namespace mintree::ensembles {
namespace {

using Counts = std::map<std::string, std::int64_t>;

// Hides the width of the row sets.
class Engine {
 public:
  virtual ~Engine() = default;
  virtual std::optional<Ensemble> decide(const std::vector<int>& budgets, double seconds) = 0;
  virtual Counts counters() const = 0;
};

template <int Width>
class EngineOfWidth final : public Engine {
 public:
  EngineOfWidth(const Table& table, Switches switches, std::size_t memory_bytes, double seconds)
      : context_(table, switches, memory_bytes, interruptible(seconds)), search_(context_) {}

  std::optional<Ensemble> decide(const std::vector<int>& budgets, double seconds) override {
    context_.stop = interruptible(seconds);
    return search_.solve(budgets);
  }

  Counts counters() const override {
    const Counters& counted = context_.counters;
    return {{"nodes", counted.nodes},           {"tree_nodes", counted.tree_nodes},
            {"core_store", counted.core_store}, {"tree_store", counted.tree_store},
            {"interior", counted.interior},     {"vote_store", counted.vote_store},
            {"lookahead", counted.lookahead}};
  }

 private:
  Context<Width> context_;
  Search<Width> search_;
};

std::unique_ptr<Engine> start(const Matrix& ranks, const Vector& labels,
                              const std::map<std::string, bool>& on, std::size_t memory_bytes,
                              double seconds) {
  const Switches switches{.core_store = on.at("core_store"),
                          .tree_store = on.at("tree_store"),
                          .pooling = on.at("pooling"),
                          .interior = on.at("interior"),
                          .liked_rows = on.at("liked_rows"),
                          .vote_store = on.at("vote_store"),
                          .lookahead = on.at("lookahead")};
  const nb::gil_scoped_release released;
  Table table = to_table(ranks, labels);
  if (switches.liked_rows) table = take(table, nearest_first(nearest_of_other_classes(table)));
  const auto make = [&]<int Width>() -> std::unique_ptr<Engine> {
    if (!TwoClasses<Width>::fits(table, memory_bytes / 2)) throw std::bad_alloc();
    return std::make_unique<EngineOfWidth<Width>>(table, switches, memory_bytes, seconds);
  };
  if (table.rows > kMostNarrowRows) return make.operator()<kAnyWidth>();
#ifdef MINTREE_QUICK_BUILD
  return with_width<4>(table.rows, make);
#else
  return with_width<1, 2, 4>(table.rows, make);
#endif
}

}  // namespace
}  // namespace mintree::ensembles

MINTREE_KERNEL(module) {
  using namespace mintree;
  using ensembles::Engine;
  translate_stops();
  nb::class_<Engine>(module, "Engine")
      .def("decide", &Engine::decide, WithoutGil())
      .def("counters", &Engine::counters);
  module.def("start", &ensembles::start);
  module.attr("most_narrow_rows") = ensembles::kMostNarrowRows;
}
