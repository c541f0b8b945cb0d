// Runs the core-guided search on one table, with the right width of row sets and any number of threads.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "common/nearness.hpp"
#include "cores/proof.hpp"
#include "cores/search.hpp"
#include "cores/team.hpp"

namespace mintree::cores {

// Neither a tree nor a refutation means that the work ran out.
struct Verdict {
  std::optional<Tree> tree;
  bool refuted = false;
};

class Prover {
 public:
  virtual ~Prover() = default;

  // On the whole table, with all threads. `work` is the first thread's. If it runs out, the others go on
  // until the next call of `decide`, `proof` or `counters`, so that they are not idle during local search.
  virtual Verdict decide(Budget budget, std::int64_t work, Stop& stop) = 0;
  virtual bool others_are_idle() const = 0;
  virtual void note_best_size(int size) = 0;  // of a perfect tree for the table; it only guides the search
  virtual Verdict decide_part(std::span<const int> rows, Budget budget, std::int64_t work, Stop& stop) = 0;

  // For a budget that `decide` has refuted. Row i of a lemma stands for `row_order()[i]`.
  virtual Proof proof(Budget budget) = 0;
  virtual const std::vector<int>& row_order() const = 0;

  virtual Counters counters() = 0;
  virtual std::int64_t work() const = 0;
};

template <int Width>
class ProverOfWidth final : public Prover {
  using Set = Rows<Width>;

 public:
  [[gnu::cold]] ProverOfWidth(const Table& table, const std::vector<Neighbours>& nearest, Switches switches,
                              int threads, std::int64_t bytes)
      : order_(switches.liked_rows ? nearest_first(nearest) : all_rows(table)),
        position_(inverse(order_)),
        data_(take(table, order_)),
        difficulty_(nearest, position_),
        exchange_(std::make_unique<Exchange<Width>>(threads)),
        helper_facts_(threads),
        team_(threads, exchange_->halt, [this](int thread, Budget budget) { help(thread, budget); }) {
    for (int thread = 0; thread < threads; ++thread)
      searches_.push_back(
          std::make_unique<Search<Width>>(data_, difficulty_, switches, *exchange_, thread, bytes / threads));
  }

  Verdict decide(Budget budget, std::int64_t work, Stop& stop) override {
    const auto fact = searches_.size() > 1 ? decide_in_team(budget, work, stop)
                                           : searches_[0]->attempt(data_.all(), budget, work, stop, false);
    if (fact && !fact->fits) conclusions_[budget] = fact->lemma;
    return verdict(fact, data_.all(), budget, stop);
  }

  bool others_are_idle() const override { return team_.is_idle(); }
  void note_best_size(int size) override { difficulty_.best_size = size; }

  Verdict decide_part(std::span<const int> rows, Budget budget, std::int64_t work, Stop& stop) override {
    Set s = data_.none();
    for (const int row : rows) s.add(position_[row]);
    return verdict(searches_[0]->attempt(s, budget, work, stop, false), s, budget, stop);
  }

  Proof proof(Budget budget) override {
    team_.dismiss();
    Proof proof{.logs = {}, .conclusion = conclusions_.at(budget)};
    for (const auto& search : searches_) proof.logs.push_back(search->log());
    return proof;
  }

  const std::vector<int>& row_order() const override { return order_; }
  std::int64_t work() const override { return searches_[0]->work(); }

  Counters counters() override {
    team_.dismiss();
    Counters total{};
    for (const auto& search : searches_) add_counters(total, search->counters());
    return total;
  }

 private:
  static std::vector<int> inverse(const std::vector<int>& order) {
    std::vector<int> position(order.size());
    for (int i = 0; i < std::ssize(order); ++i) position[order[i]] = i;
    return position;
  }

  std::optional<Fact<Width>> decide_in_team(Budget budget, std::int64_t work, Stop& stop) {
    std::optional<Fact<Width>> fact;
    try {
      if (!team_.is_on(budget)) {
        dismiss_team();
        team_.work_on(budget);
      }
      fact = searches_[0]->attempt(data_.all(), budget, work, stop, true);
    } catch (...) {
      team_.dismiss();
      throw;
    }
    if (!fact && !team_.is_idle()) return std::nullopt;
    const auto from_helper = dismiss_team();
    return fact ? fact : from_helper;
  }

  void help(int thread, Budget budget) {
    Stop never(std::numeric_limits<double>::infinity());
    helper_facts_[thread] = searches_[thread]->attempt(data_.all(), budget, kEndlessWork, never, true);
  }

  // Gives the answer if a helper had it.
  std::optional<Fact<Width>> dismiss_team() {
    team_.dismiss();
    std::optional<Fact<Width>> answer;
    for (auto& fact : helper_facts_)
      if (fact) answer = std::exchange(fact, std::nullopt);
    return answer;
  }

  [[gnu::noinline]] Verdict verdict(const std::optional<Fact<Width>>& fact, const Set& s, Budget budget,
                                    Stop& stop) {
    if (!fact || !fact->fits) return {.tree = std::nullopt, .refuted = fact.has_value()};
    Tree tree;
    searches_[0]->write_tree(s, budget, fact->root, stop, tree);
    return {.tree = std::move(tree)};
  }

  std::vector<int> order_, position_;
  Directions<Width> data_;
  Difficulty<Width> difficulty_;
  std::unique_ptr<Exchange<Width>> exchange_;  // apart, as Python frees a Prover without its alignment
  std::vector<std::unique_ptr<Search<Width>>> searches_;
  std::vector<std::optional<Fact<Width>>> helper_facts_;  // by thread
  Team team_;  // after all that its threads use, so that they end first
  std::map<Budget, LemmaId> conclusions_;
};

inline std::unique_ptr<Prover> make_prover(const Table& table, Switches switches, int threads,
                                           std::int64_t bytes) {
  const auto nearest = nearest_of_other_classes(table);
  const auto make = [&]<int Width>() -> std::unique_ptr<Prover> {
    // Fixed widths keep a mask for each threshold, unless a very wide table has too many.
    const std::int64_t masks = count_prefixes(table) * Width * sizeof(Word);
    if (masks > bytes / 2)
      return std::make_unique<ProverOfWidth<kAnyWidth>>(table, nearest, switches, threads, bytes);
    return std::make_unique<ProverOfWidth<Width>>(table, nearest, switches, threads, bytes - masks);
  };
  int rows = table.rows + 1;  // one more, as ranks count up to top + 1
  if (std::ranges::any_of(table.ranks, [](int rank) { return rank >= UINT8_MAX; }))
    rows = std::max(rows, kMostByteWidth * kWordBits + 1);
#ifdef MINTREE_QUICK_BUILD
  return with_width<4, 16>(rows, make);  // one for each type of rank
#elif defined(__AVX2__)
  return with_width<2, 3, 4, 6, 7, 10, 16>(rows, make);
#else
  return with_width<2, 4, 16>(rows, make);  // each width takes long to compile
#endif
}

}  // namespace mintree::cores
