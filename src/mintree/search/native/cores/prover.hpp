// The core-guided search on one table, whatever its size and the number of threads.
#pragma once

#include <cstdint>
#include <exception>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "cores/row_order.hpp"
#include "cores/search.hpp"

namespace mintree::cores {

// Neither a tree nor a refutation means that the work ran out.
struct Verdict {
  std::optional<Tree> tree;
  bool refuted = false;
};

class Prover {
 public:
  virtual ~Prover() = default;

  // On the whole table, with all threads. `work` is per thread.
  virtual Verdict decide(Budget budget, std::int64_t work, Stop& stop) = 0;
  virtual Verdict decide_part(std::span<const int> rows, Budget budget, std::int64_t work, Stop& stop) = 0;

  // For a budget that `decide` has refuted. Bit i of a lemma's rows stands for `row_order()[i]`.
  virtual Proof proof(Budget budget) const = 0;
  virtual const std::vector<int>& row_order() const = 0;

  virtual Counters counters() const = 0;
  virtual std::int64_t work() const = 0;
};

template <int Width>
class ProverOfWidth final : public Prover {
  using Set = Rows<Width>;

 public:
  ProverOfWidth(const Table& table, Switches switches, int threads, std::int64_t bytes)
      : order_(switches.liked_rows ? near_other_classes_first(table) : in_given_order(table)),
        position_(table.rows),
        data_(take(table, order_)),
        exchange_(threads) {
    for (int i = 0; i < table.rows; ++i) position_[order_[i]] = i;
    for (int thread = 0; thread < threads; ++thread)
      searches_.push_back(
          std::make_unique<Search<Width>>(data_, switches, exchange_, thread, bytes / threads));
  }

  Verdict decide(Budget budget, std::int64_t work, Stop& stop) override {
    const auto fact = searches_.size() > 1 && work >= kLeastTeamWork
                          ? decide_in_team(budget, work, stop)
                          : attempt(0, data_.all(), budget, work, stop, false);
    if (fact && !fact->fits) conclusions_[budget] = fact->lemma;
    return verdict(fact, data_.all(), budget, stop);
  }

  Verdict decide_part(std::span<const int> rows, Budget budget, std::int64_t work, Stop& stop) override {
    Set s = data_.none();
    for (const int row : rows) s.add(position_[row]);
    return verdict(attempt(0, s, budget, work, stop, false), s, budget, stop);
  }

  Proof proof(Budget budget) const override {
    std::vector<const LemmaLog<Width>*> logs;
    logs.reserve(searches_.size());
    for (const auto& search : searches_) logs.push_back(&search->log());
    const LemmaId conclusion = conclusions_.at(budget);
    return conclusion == kNoLemma ? Proof{} : LemmaLog<Width>::trim(logs, conclusion, data_.rows());
  }

  const std::vector<int>& row_order() const override { return order_; }
  std::int64_t work() const override { return searches_[0]->work(); }

  Counters counters() const override {
    Counters total{};
    for (const auto& search : searches_) add_counters(total, search->counters());
    return total;
  }

 private:
  static constexpr std::int64_t kLeastTeamWork = 2000;  // less takes no longer than starting a thread

  std::optional<Fact<Width>> attempt(int thread, const Set& s, Budget budget, std::int64_t work, Stop& stop,
                                     bool in_team) {
    try {
      return searches_[thread]->decide(s, budget, work, stop, in_team);
    } catch (const Paused&) {
      return std::nullopt;
    }
  }

  // The first thread to end halts the rest. Only this one watches the clock and Ctrl-C.
  std::optional<Fact<Width>> decide_in_team(Budget budget, std::int64_t work, Stop& stop) {
    const int threads = searches_.size();
    std::vector<std::optional<Fact<Width>>> facts(threads);
    std::vector<std::exception_ptr> failures(threads);
    const auto guarded = [&](int thread, auto&& job) {
      try {
        job();
      } catch (...) {
        failures[thread] = std::current_exception();
      }
      exchange_.halt = true;
    };
    const auto help = [&](int thread) {
      Stop never(std::numeric_limits<double>::infinity());
      guarded(thread,
              [&] { facts[thread] = attempt(thread, data_.all(), budget, kEndlessWork, never, true); });
    };
    std::vector<std::thread> helpers;
    guarded(0, [&] {
      for (int thread = 1; thread < threads; ++thread) helpers.emplace_back(help, thread);
      facts[0] = attempt(0, data_.all(), budget, work, stop, true);
    });
    for (std::thread& helper : helpers) helper.join();
    exchange_.halt = false;
    for (const std::exception_ptr& failure : failures)
      if (failure) std::rethrow_exception(failure);
    const auto answered = std::ranges::find_if(facts, [](const auto& fact) { return fact.has_value(); });
    return answered == facts.end() ? std::nullopt : *answered;
  }

  Verdict verdict(const std::optional<Fact<Width>>& fact, const Set& s, Budget budget, Stop& stop) {
    if (!fact || !fact->fits) return {.tree = std::nullopt, .refuted = fact.has_value()};
    Tree tree;
    searches_[0]->write_tree(s, budget, fact->root, stop, tree);
    return {.tree = std::move(tree)};
  }

  std::vector<int> order_, position_;
  Directions<Width> data_;
  Exchange<Width> exchange_;
  std::vector<std::unique_ptr<Search<Width>>> searches_;
  std::map<Budget, LemmaId> conclusions_;
};

inline std::unique_ptr<Prover> make_prover(const Table& table, Switches switches, int threads,
                                           std::int64_t bytes) {
  const auto make = [&]<int Width>() -> std::unique_ptr<Prover> {
    // Fixed widths keep a mask for each threshold, unless a very wide table makes that too dear.
    const std::int64_t masks = 2 * count_ranks(table) * Width * sizeof(Word);
    if (masks > bytes / 2) return std::make_unique<ProverOfWidth<kAnyWidth>>(table, switches, threads, bytes);
    return std::make_unique<ProverOfWidth<Width>>(table, switches, threads, bytes - masks);
  };
  const int rows = table.rows + 1;  // one more, as ranks count up to top + 1
#ifdef __AVX2__
  return with_width<2, 3, 4, 6, 10, 16>(rows, make);
#else
  return with_width<2, 4, 16>(rows, make);  // each width takes long to compile
#endif
}

}  // namespace mintree::cores
