// One table's search, which keeps what it learns from question to question, and turns answers into trees.
#pragma once

#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "errors/greedy.hpp"
#include "errors/search.hpp"

namespace mintree::errors {

class Engine {
 public:
  using OnTree = std::function<void(const Tree&)>;

  Engine(Data data, Switches switches, std::size_t bytes)
      : data_(std::move(data)), all_(data_), search_(data_, switches, bytes, stop_) {}
  Engine(const Engine&) = delete;  // the search refers to its sibling members

  const Counters& counters() const { return search_.counters; }

  Tree grow(const Tree& seed, Budget budget, int enough, Stop stop) {
    return Greedy(data_, stop).grow(all_, seed, budget, enough);
  }

  // Passes `on_tree` ever better trees for `rows`, each with fewer errors than `limit`. The last one has the
  // fewest errors within the budget, or at most `enough`.
  void minimise(std::span<const int> rows, Budget budget, int limit, int enough, const OnTree& on_tree,
                Stop stop) {
    struct Enough : std::exception {};
    stop_ = std::move(stop);
    stop_.check();
    Set set(data_.table.rows);
    for (const int row : rows) set.add(row);
    const View view(data_, all_, set);
    int reported = limit;
    const auto report = [&](const Answer& answer) {
      if (answer.errors >= reported) return;
      reported = answer.errors;
      Tree tree;
      write(view, answer, tree);
      on_tree(tree);
      if (reported <= enough) throw Enough{};
    };
    try {
      report(search_.solve(view, set, budget, limit, report));
    } catch (const Enough&) {
      return;
    }
  }

 private:
  void write(const View& view, const Answer& answer, Tree& tree) {
    if (answer.cut.column == kLeaf) {
      tree.emplace_back(kLeaf, view.majority());
      return;
    }
    tree.emplace_back(answer.cut.column, answer.cut.rank);
    const auto [left, right] = view.part(data_, answer.cut);
    write_side(View(data_, view, left), left, answer.left, answer.errors, tree);
    write_side(View(data_, view, right), right, answer.right, answer.errors, tree);
  }

  void write_side(const View& view, const Set& set, Budget budget, int most_errors, Tree& tree) {
    Answer answer = search_.solve(view, set, budget, most_errors + 1);
    // The depth-2 routine does not prefer fewer cuts among equals.
    for (int size = budget.size - 1; budget.depth == 2 && size > 0; --size) {
      const Answer leaner = search_.solve(view, set, Budget::of(size, 2), answer.errors + 1);
      if (leaner.errors > answer.errors) break;
      answer = leaner;
    }
    write(view, answer, tree);
  }

  Data data_;
  View all_;
  Stop stop_{0};
  Search search_;
};

}  // namespace mintree::errors
