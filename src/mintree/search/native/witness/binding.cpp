// The Python binding of the witness-tree search; solvers/witness drives it.
#include <bit>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>

#include "common/python.hpp"
#include "witness/ensemble_search.hpp"

namespace mintree::witness {
namespace {

using Switches = std::map<std::string, bool>;
using Counts = std::map<std::string, std::int64_t>;

// Hides the width of the row sets.
class Engine {
 public:
  virtual ~Engine() = default;
  virtual std::optional<Tree> decide(int max_size, std::optional<int> max_depth, double seconds) = 0;
  virtual std::optional<std::vector<Tree>> decide_ensemble(int max_size, int trees, double seconds) = 0;
  virtual Counts counters() const = 0;
};

template <int Width>
class EngineOfWidth final : public Engine {
 public:
  EngineOfWidth(const Table& table, const Settings& settings, double seconds)
      : context_(checked(table, settings), settings, interruptible(seconds)),
        search_(context_, context_.counters) {}

  std::optional<Tree> decide(int max_size, std::optional<int> max_depth, double seconds) override {
    if (max_size < 0) return std::nullopt;
    context_.stop = interruptible(seconds);
    if (!search_.solve(context_.table.all(), max_size, max_depth.value_or(kAnyDepth))) return std::nullopt;
    return search_.tree().to_preorder();
  }

  std::optional<std::vector<Tree>> decide_ensemble(int max_size, int trees, double seconds) override {
    context_.stop = interruptible(seconds);
    EnsembleSearch<Width> search(context_, trees);
    if (!search.solve(max_size)) return std::nullopt;
    return search.trees();
  }

  Counts counters() const override {
    const Settings& on = context_.settings;
    const Counters& main = context_.counters;
    Counts counts{{"nodes", main.nodes}};
    if (on.dirty_priority) counts["priority_choices"] = main.priority_choices;
    if (on.starting_pair) counts["starting_pair_cuts"] = main.starting_pair_cuts;
    if (on.improvement_bound) counts["improvement_prunes"] = main.improvement_prunes;
    if (on.threshold_constraints) counts["threshold_prunes"] = main.threshold_prunes;
    if (on.dirty_constraints) counts["dirty_prunes"] = main.dirty_prunes;
    if (context_.cache) {
      counts["cache_prunes"] = main.cache_prunes;
      counts["cache_entries"] = context_.cache->entries();
      counts["cache_nodes"] = context_.cache_counters.nodes;
    }
    return counts;
  }

 private:
  // Refuses a table if one set of rows for each class would not fit the memory.
  static const Table& checked(const Table& table, const Settings& settings) {
    if (table.classes * Prefixes<Width>::set_bytes(table.rows) > settings.memory_for_branches())
      throw std::bad_alloc();
    return table;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the constructor
  }

  Context<Width> context_;
  Search<Width> search_;
};

bool masks_fit(const Table& table, const Settings& settings) {
  return count_prefixes(table) * std::bit_ceil<std::size_t>(words_for(table.rows)) * sizeof(Word) <=
         settings.memory_for_masks();
}

std::unique_ptr<Engine> start(const Matrix& ranks, const Vector& labels, const Switches& on,
                              std::size_t memory_bytes, double seconds) {
  if (labels.size() == 0 || labels.size() != ranks.shape(0))
    throw std::invalid_argument("the table needs a row, and a label for each row");
  const Settings settings{.dirty_priority = on.at("dirty_priority"),
                          .starting_pair = on.at("starting_pair"),
                          .improvement_bound = on.at("improvement_bound"),
                          .threshold_constraints = on.at("threshold_constraints"),
                          .dirty_constraints = on.at("dirty_constraints"),
                          .subset_cache = on.at("subset_cache"),
                          .memory_bytes = memory_bytes};
  const nb::gil_scoped_release released;
  const Table table = to_table(ranks, labels);
  const auto make = [&]<int Width>() -> std::unique_ptr<Engine> {
    if constexpr (Width != kAnyWidth) {
      if (!masks_fit(table, settings))
        return std::make_unique<EngineOfWidth<kAnyWidth>>(table, settings, seconds);
    }
    return std::make_unique<EngineOfWidth<Width>>(table, settings, seconds);
  };
#ifdef MINTREE_QUICK_BUILD
  return with_width<4>(table.rows, make);
#else
  return with_width<1, 2, 4, 8>(table.rows, make);
#endif
}

}  // namespace
}  // namespace mintree::witness

MINTREE_KERNEL(module) {
  using namespace mintree;
  using namespace nb::literals;
  using witness::Engine;
  translate_stops();
  nb::class_<Engine>(module, "Engine")
      .def("decide", &Engine::decide, "max_size"_a, "max_depth"_a.none(), "seconds"_a, WithoutGil())
      .def("decide_ensemble", &Engine::decide_ensemble, "max_size"_a, "trees"_a, "seconds"_a, WithoutGil())
      .def("counters", &Engine::counters);
  module.def("start", &witness::start, "ranks"_a, "labels"_a, "switches"_a, "memory_bytes"_a, "seconds"_a);
}
