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
#include <bit>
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
  using Lanes = typename Directions<Width>::Lanes;
  using Answer = typename Recent<Width>::Answer;
  static constexpr int kLeastInteriorBudget = 3;  // below it, a rest costs no more than the interior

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
    state_.deepest.clear();
    data_.pure_prefixes(s_, state_.box.data(), state_.pure_end.data(), state_.reach.data());
    data_.copy(state_.fit_end.data(), state_.pure_end.data());
    data_.copy(state_.reach.data(), state_.box.data());  // a cut that leaves its prefix empty is no cut
    const bool has_leaf_split = state_.budget.least_small() == 0;
    for (const int last = state_.budget.most_small() - state_.budget.least_small(); split_ <= last;
         ++split_) {
      if (split_ == std::ssize(state_.splits)) search_.add_split(state_);
      sides_ = state_.splits[split_];
      if (has_leaf_split && split_ == 0 ? try_leaf_prefixes() : try_split()) return;
    }
    if (has_leaf_split) add_mixed_prefixes();
    out_.fits = false;
    out_.rows = core_;
  }

 private:
  BudgetState<Width>& small() const { return *sides_.small; }
  BudgetState<Width>& large() const { return *sides_.large; }

  auto floor_of_rest(int direction, int end) const {
    return [this, direction, end](Rank* floor) {
      data_.copy(floor, state_.floor.data());
      floor[direction] = std::max<int>(floor[direction], end);
    };
  }
  auto floor_of_prefix(int direction, int end) const {
    return floor_of_rest(direction ^ 1, data_.top(direction) + 1 - end);
  }

  Set fitting_prefix(int direction) const { return data_.prefix(s_, direction, state_.fit_end[direction]); }

  // The split whose small side is a leaf. Its longest prefixes are known, so only the rests need a search.
  bool try_leaf_prefixes() {
    scan();
    data_.each_below(state_.box.data(), state_.pure_end.data(), [&](int direction) {
      if (rest_is_open(direction)) use_deepest(direction);
    });
    for (bool may_defer = search_.is_shared(large());; may_defer = false) {
      state_.open_rests.clear();
      data_.each_below(state_.reach.data(), state_.pure_end.data(),
                       [&](int direction) { queue_rest(direction); });
      if (try_rests(true, may_defer)) return true;
      if (!may_defer) break;
    }
    for (int direction = 0; direction < data_.count(); ++direction) assert(!rest_is_open(direction));
    data_.copy(state_.pure_reach.data(), state_.reach.data());
    return false;
  }

  // Each round finds the longest prefixes that fit, and refutes their rests. The last only closes directions.
  bool try_split() {
    // The large cores so far were found at larger budgets, so they serve either side of this split.
    data_.copy(state_.small_reach.data(), on_.pooling ? state_.reach.data() : state_.box.data());
    int asked = 0;
    bool is_scanned = false;
    for (bool may_defer = search_.is_shared(large());; may_defer = false) {
      state_.open_rests.clear();
      const bool is_solved = any_open([&](int direction) {
        use_deepest(direction);
        if (is_open(direction) && !std::exchange(is_scanned, true)) {
          scan();
          use_deepest(direction);
        }
        if (!is_open(direction)) return false;
        ++asked;
        return extend_prefix(direction, may_defer);
      });
      if (is_solved) return true;
      if (state_.open_rests.empty() && !may_defer) break;
      if (try_rests(false, may_defer)) return true;
    }
    assert(!any_open([](int) { return true; }));
    search_.count(kPooling, std::max(0, data_.count() - asked));
    return false;
  }

  // Visits the open directions until `visit` says true. With equal sides, downwards repeats upwards.
  bool any_open(auto&& visit) {
    const unsigned wanted = &small() == &large() ? 0x55555555 : ~0U;
    for (int at = 0; at < data_.stride(); at += Lanes::kLanes)
      for (unsigned lanes = wanted; (lanes &= open_lanes(at)); lanes &= lanes - 1)
        if (visit(at + std::countr_zero(lanes))) return true;
    return false;
  }

  // As `is_open`, for a vector of directions.
  unsigned open_lanes(int at) const {
    const auto small_end =
        Lanes::load(data_.tops() + at) - Lanes::swap_pairs(Lanes::load(&state_.small_reach[at]));
    return Lanes::mask(Lanes::load(&state_.reach[at]) < small_end);
  }

  // Only the longest prefix that fits the small side matters, as a shorter one leaves more rows to the rest.
  // Returns whether that is all of S. Otherwise it closes the direction or queues its rest, unless deferred.
  bool extend_prefix(int direction, bool may_defer) {
    do {
      const int end = std::max(state_.fit_end[direction], state_.reach[direction]);
      const Answer answer =
          search_.ask(data_.prefix(s_, direction, end + 1), floor_of_prefix(direction, end + 1), small(),
                      direction, liked_, {.may_defer = may_defer});
      if (!answer.fact) break;
      if (answer.fact->fits) {
        const Set wrong = s_ - answer.fact->rows;
        if (!wrong.any()) return solved(direction, data_.top(direction) + 1, data_.none());
        state_.fit_end[direction] = data_.lowest(wrong, direction);  // that tree serves up to its first error
      } else if (rest_is_open(direction)) {
        queue_rest(direction);
        break;
      } else {
        search_.count(kReach);
        keep_small(answer, direction);
        break;
      }
    } while (is_open(direction));
    return false;
  }

  void queue_rest(int direction) {
    state_.open_rests.push_back(std::int64_t{fitting_prefix(direction).count()} << 32 | direction);
  }

  // The smallest rest first: it is the likeliest to fit, and else its core reaches furthest.
  bool try_rests(bool is_leaf_split, bool may_defer) {
    auto& open = state_.open_rests;
    std::ranges::sort(open);
    while (true) {
      std::erase_if(open, [&](std::int32_t direction) { return !rest_is_open(direction); });
      if (open.empty()) return false;
      if (open.size() > 1 && (is_leaf_split ? interior_fails() : group_fails(may_defer))) continue;
      const std::int32_t direction = open.back(), end = state_.fit_end[direction];
      open.pop_back();
      const Answer answer = search_.ask_any(s_ - fitting_prefix(direction), floor_of_rest(direction, end),
                                            large(), direction ^ 1, liked_, {may_defer, has_seen_cores_});
      if (!answer.fact) continue;
      if (answer.fact->fits) return solved(direction, end, answer.fact->rows);
      keep_large(answer.fact->rows, answer.fact->lemma, answer.box, direction);
    }
  }

  // The interior is S without the one-class prefixes of all open directions.
  bool interior_fails() {
    if (!on_.interior || state_.budget.size < kLeastInteriorBudget) return false;
    Set interior = s_;
    for (const std::int32_t direction : state_.open_rests) interior -= fitting_prefix(direction);
    return rests_fail_together(interior, 0, kInterior, false);
  }

  // Longer prefixes together would leave too few rows. So this takes the smallest rest, and as many further
  // directions as leave a set that is well beyond the budget. It moves those to the end of the queue.
  bool group_fails(bool may_defer) {
    if (!on_.groups || large().budget.size == 1) return false;
    const auto& difficulty = search_.difficulty();
    auto& open = state_.open_rests;
    Set common = s_ - fitting_prefix(static_cast<std::int32_t>(open.back()));
    double spare = difficulty.spare_pairs(common, large().budget.size);
    std::size_t first = open.size() - 1;
    for (std::size_t i = first; spare > 0 && i-- > 0;) {
      const Set prefix = common & fitting_prefix(static_cast<std::int32_t>(open[i]));
      if (const int lost = difficulty.pairs_lost(common, prefix); lost <= spare) {
        spare -= lost;
        common -= prefix;
        std::rotate(&open[i], &open[i] + 1, &open[first--]);
      }
    }
    return first + 1 < open.size() && rests_fail_together(common, first, kGroups, may_defer);
  }

  // `common` lies within the queued rests from number `first` on, so one core there refutes them all.
  // If the question is deferred, they leave the queue.
  bool rests_fail_together(const Set& common, std::size_t first, Counter counter, bool may_defer) {
    if (!common.any()) return false;
    auto& open = state_.open_rests;
    const auto write_floor = [&](Rank* floor) {
      data_.copy(floor, state_.floor.data());
      for (const std::int32_t direction : std::span(open).subspan(first))
        floor[direction] = state_.fit_end[direction];
    };
    const Answer answer =
        search_.ask_any(common, write_floor, large(), data_.count(), liked_, {may_defer, has_seen_cores_});
    if (answer.fact && answer.fact->fits) return false;
    if (answer.fact) {
      search_.count(counter);
      keep_large(answer.fact->rows, answer.fact->lemma, answer.box, static_cast<std::int32_t>(open.back()));
      data_.raise(state_.reach.data(), answer.box);
    }
    open.resize(first);
    return true;
  }

  void scan() { has_seen_cores_ = on_.deepest && large().budget.size > 1 && search_.scan(state_, large()); }

  void use_deepest(int direction) {
    if (state_.deepest.depth(direction) <= state_.reach[direction]) return;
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

  [[gnu::noinline]] bool solved(int direction, int end, Set right_in_rest) {
    const Set side = data_.prefix(data_.all(), direction, end);
    right_in_rest -= side;
    const Answer left =
        search_.ask_any(s_ & side, floor_of_prefix(direction, end), small(), direction, liked_, {});
    assert(left.fact->fits);
    out_.rows = right_in_rest | (left.fact->rows & side);
    out_.fits = true;
    out_.root = {direction, end, split_};
    return true;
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
  typename BudgetState<Width>::Split sides_{};
  bool has_seen_cores_ = false;  // all that the large side has within S
};

}  // namespace mintree::cores
