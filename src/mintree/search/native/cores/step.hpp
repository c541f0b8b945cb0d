// One step of the search: try every root cut of a set S, at a budget of two cuts or more.
//
// A root cut parts S into a prefix of some direction, with the small side of the budget, and the rest, with
// the large side. A cut is refuted if either part holds a core for its side. For one split and one direction:
//
//     ranks ->   box ......... reach ......... highest rank of a small core .........
//                | the rest holds a large core |      still open      | the prefix holds a small core
//
// The direction is closed once the two ends meet. If all close, the cores that did it refute every cut of
// their union too, which is therefore a core of S.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <span>
#include <utility>

#include "cores/budget_state.hpp"
#include "cores/settings.hpp"

namespace mintree::cores {

template <int Width>
class Search;

// How a step asks a question.
struct AskOptions {
  bool may_defer = false;    // the answer is empty if another thread is working on it
  bool skips_cores = false;  // the step has seen that no stored core answers it
};

template <int Width>
class Step {
  using Set = Rows<Width>;
  using Rank = typename Directions<Width>::Rank;
  using Answer = typename Recent<Width>::Answer;
  static constexpr int kLeastInteriorBudget = 3;  // below it, a rest costs no more than the interior
  static constexpr int kCoresForLeafSplit = 20, kCoresForSplit = 100;  // that `scan` looks at
  enum class Outcome { kClosed, kSolved, kDeferred };

 public:
  Step(Search<Width>& search, BudgetState<Width>& state, const Set& s, Fact<Width>& out)
      : search_(search),
        data_(search.data()),
        on_(search.switches()),
        state_(state),
        s_(s),
        liked_(data_.none()),
        core_(data_.none()),
        out_(out) {}

  // On failure, the state's `hints` are the lemmas behind the core.
  void run() {
    state_.hints.clear();
    data_.pure_prefixes(s_, state_.box.data(), state_.pure_end.data(), state_.reach.data());
    data_.copy(state_.fit_end.data(), state_.pure_end.data());
    data_.copy(state_.reach.data(), state_.box.data());  // a cut that leaves its prefix empty is no cut
    const bool has_leaf_split = state_.budget.least_small() == 0;
    for (const int last = state_.budget.most_small() - state_.budget.least_small(); split_ <= last;
         ++split_) {
      if (split_ == std::ssize(state_.splits)) search_.add_split(state_);
      if (has_leaf_split && split_ == 0 ? try_leaf_prefixes() : try_split()) return;
    }
    if (has_leaf_split) add_mixed_prefixes();
    out_.fits = false;
    out_.rows = core_;
  }

 private:
  BudgetState<Width>& small() const { return *state_.splits[split_].small; }
  BudgetState<Width>& large() const { return *state_.splits[split_].large; }

  auto floor_of_rest(int direction, int end) const {
    return [this, direction, end](Rank* floor) {
      data_.copy(floor, state_.floor.data());
      floor[direction] = std::max<int>(floor[direction], end);
    };
  }
  auto floor_of_prefix(int direction, int end) const {
    return floor_of_rest(direction ^ 1, data_.top(direction) + 1 - end);
  }

  // The split whose small side is a leaf. Its longest prefixes are known, so only the rests need a search.
  bool try_leaf_prefixes() {
    auto& order = state_.order;
    order.clear();
    scan(kCoresForLeafSplit);
    data_.each_below(state_.box.data(), state_.pure_end.data(), [&](int direction) {
      if (rest_is_open(direction)) use_deepest(direction);
    });
    data_.each_below(state_.reach.data(), state_.pure_end.data(), [&](int direction) {
      const Set prefix = data_.prefix(s_, direction, state_.pure_end[direction]);
      order.push_back(std::int64_t{prefix.count()} << 32 | direction);
    });
    // The smallest rest first: it is the likeliest to fit, and else its core reaches furthest.
    const auto try_each = [&](bool may_defer) {
      for (auto end = order.end(); end != order.begin();) {
        if (interior_fails({order.begin(), end})) break;
        std::iter_swap(std::max_element(order.begin(), end), end - 1);
        const Outcome outcome = try_rest(static_cast<std::int32_t>(end[-1]), may_defer);
        if (outcome == Outcome::kSolved) return true;
        end = std::partition(order.begin(), end - 1,
                             [&](std::int64_t key) { return rest_is_open(static_cast<std::int32_t>(key)); });
      }
      return false;
    };
    for (bool may_defer = search_.is_shared(large());; may_defer = false) {
      if (!may_defer)
        std::erase_if(order, [&](std::int64_t key) { return !rest_is_open(static_cast<std::int32_t>(key)); });
      if (try_each(may_defer)) return true;
      if (!may_defer) break;
    }
    for (int direction = 0; direction < data_.count(); ++direction) assert(!rest_is_open(direction));
    data_.copy(state_.pure_reach.data(), state_.reach.data());
    return false;
  }

  // S without some one-class prefixes lies within each of their rests, so one core there refutes them all.
  bool interior_fails(std::span<const std::int64_t> open) {
    if (!on_.interior || state_.budget.size < kLeastInteriorBudget || open.size() < 2) return false;
    Set interior = s_;
    for (const std::int32_t direction : open)
      interior -= data_.prefix(s_, direction, state_.pure_end[direction]);
    if (!interior.any() || interior.within(data_.class_of(interior.first()))) return false;
    const auto write_floor = [&](Rank* floor) {
      data_.copy(floor, state_.floor.data());
      for (const std::int32_t direction : open) floor[direction] = state_.pure_end[direction];
    };
    const Answer answer =
        search_.ask(interior, write_floor, large(), data_.count(), liked_, {.skips_cores = has_seen_cores_});
    if (answer.fact->fits) return false;
    search_.count(kInterior);
    keep(answer.fact->rows, answer.fact->lemma);
    data_.raise(state_.reach.data(), answer.box);
    return true;
  }

  bool try_split() {
    // The large cores so far were found at larger budgets, so they serve either side of this split.
    data_.copy(state_.small_reach.data(), on_.pooling ? state_.reach.data() : state_.box.data());
    const int step = &small() == &large() ? 2 : 1;  // with equal sides, downwards repeats upwards
    bool is_scanned = false;
    for (bool may_defer = search_.is_shared(large());; may_defer = false) {
      for (int direction = 0; direction < data_.count(); direction += step) {
        if (is_open(direction)) {
          if (!std::exchange(is_scanned, true)) scan(kCoresForSplit);
          use_deepest(direction);
        }
        if (!is_open(direction)) {
          search_.count(kPooling);
        } else if (try_direction(direction, may_defer) == Outcome::kSolved) {
          return true;
        }
        assert(may_defer || !is_open(direction));
      }
      if (!may_defer) return false;
    }
  }

  void scan(int enough) {
    state_.deepest.clear();
    has_seen_cores_ = on_.deepest && large().budget.size > 1 && search_.scan(state_, large(), enough);
  }

  void use_deepest(int direction) {
    const Rank depth = state_.deepest.depth(direction);
    if (depth <= state_.reach[direction] || depth < state_.fit_end[direction]) return;
    const auto [core, box] = state_.deepest.core(direction);
    if (!core->rows.within(s_)) return;
    search_.count(kDeepest);
    keep_large(core->rows, core->lemma, box, direction);
  }

  // A small core's highest rank is the top less its lowest rank in the opposite direction.
  bool is_open(int direction) const {
    return static_cast<int>(state_.small_reach[direction ^ 1] + state_.reach[direction]) <
           data_.top(direction);
  }
  bool rest_is_open(int direction) const { return state_.reach[direction] < state_.fit_end[direction]; }

  // Only the longest prefix that fits the small side matters, as a shorter one leaves more rows to the rest.
  Outcome try_direction(int direction, bool may_defer) {
    do {
      const int end = std::max(state_.fit_end[direction], state_.reach[direction]);
      const Answer answer =
          search_.ask(data_.prefix(s_, direction, end + 1), floor_of_prefix(direction, end + 1), small(),
                      direction, liked_, {.may_defer = may_defer});
      if (!answer.fact) return Outcome::kDeferred;
      if (answer.fact->fits) {
        const Set wrong = s_ - answer.fact->rows;
        if (!wrong.any()) return solved(direction, data_.top(direction) + 1, data_.none());
        state_.fit_end[direction] = data_.lowest(wrong, direction);  // that tree serves up to its first error
      } else if (!rest_is_open(direction)) {
        search_.count(kReach);
        keep_small(answer, direction);
        break;
      } else if (const Outcome outcome = try_rest(direction, may_defer); outcome != Outcome::kClosed) {
        return outcome;
      }
    } while (is_open(direction));
    return Outcome::kClosed;
  }

  Outcome try_rest(int direction, bool may_defer) {
    const int end = state_.fit_end[direction];
    const Answer answer =
        search_.ask_any(s_ - data_.prefix(s_, direction, end), floor_of_rest(direction, end), large(),
                        direction ^ 1, liked_, {may_defer, has_seen_cores_});
    if (!answer.fact) return Outcome::kDeferred;
    if (answer.fact->fits) return solved(direction, end, answer.fact->rows);
    keep_large(answer.fact->rows, answer.fact->lemma, answer.box, direction);
    return Outcome::kClosed;
  }

  [[gnu::noinline]] Outcome solved(int direction, int end, Set right_in_rest) {
    const Set side = data_.prefix(data_.all(), direction, end);
    right_in_rest -= side;
    const Answer left =
        search_.ask_any(s_ & side, floor_of_prefix(direction, end), small(), direction, liked_, {});
    assert(left.fact->fits);
    out_.rows = right_in_rest | (left.fact->rows & side);
    out_.fits = true;
    out_.root = {direction, end, split_};
    return Outcome::kSolved;
  }

  void keep_large(const Set& rows, LemmaId lemma, const Rank* box, int direction) {
    keep(rows, lemma);
    state_.reach[direction] = std::max(state_.reach[direction], box[direction]);
    if (on_.reach) data_.raise(state_.reach.data(), box);
    if (on_.pooling && split_ > 0) data_.raise(state_.small_reach.data(), box);
  }

  void keep_small(const Answer& answer, int direction) {
    keep(answer.fact->rows, answer.fact->lemma);
    if (on_.pooling) {
      data_.raise(state_.small_reach.data(), answer.box);
    } else {
      state_.small_reach[direction ^ 1] = answer.box[direction ^ 1];
    }
  }

  void keep(const Set& rows, LemmaId lemma) {
    assert(rows.within(s_));
    core_ |= rows;
    if (on_.liked_rows) liked_ |= rows;
    if (on_.log_lemmas && lemma != kNoLemma) add_hint(lemma);
  }
  [[gnu::noinline]] void add_hint(LemmaId lemma) { state_.hints.push_back(lemma); }

  // Past the reach of the leaf split, each prefix of the core must hold two classes. Done last, because by
  // now most of them do.
  void add_mixed_prefixes() {
    if (!core_.any()) add_two_classes(s_);
    auto& core_mixes_at = state_.pure_end;
    data_.pure_prefixes(core_, state_.reach.data(), core_mixes_at.data(), state_.fit_end.data());
    data_.each_below(state_.pure_reach.data(), core_mixes_at.data(), [&](int direction) {
      add_two_classes(data_.prefix(s_, direction, state_.pure_reach[direction] + 1));
    });
  }

  void add_two_classes(const Set& rows) {
    const int first = pick(rows, core_);
    const Set others = rows - data_.class_of(first);
    assert(others.any());
    core_.add(first);
    if (!others.meets(core_)) core_.add(pick(others, liked_));
  }

  Search<Width>& search_;
  const Directions<Width>& data_;
  const Switches on_;
  BudgetState<Width>& state_;
  const Set& s_;
  Set liked_;  // the rows of the cores so far, to be preferred; empty if `liked_rows` is off
  Set core_;
  Fact<Width>& out_;
  int split_ = 0;
  bool has_seen_cores_ = false;  // all that the large side has within S
};

}  // namespace mintree::cores
