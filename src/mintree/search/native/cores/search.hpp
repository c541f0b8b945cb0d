// One thread of the core-guided search: can this budget classify these rows?
//
// A tree for a set serves every subset. So a "no" holds for every set that contains its core, and a "yes" for
// every set within the rows that its tree gets right. Cores are stored, and the latest trees too.
// docs/cores.md has the whole argument.
#pragma once

#include <cassert>
#include <cstdint>
#include <limits>
#include <map>
#include <new>
#include <optional>
#include <vector>

#include "common/stop.hpp"
#include "common/too_deep.hpp"
#include "cores/difficulty.hpp"
#include "cores/exchange.hpp"
#include "cores/lemmas.hpp"
#include "cores/one_cut.hpp"
#include "cores/step.hpp"

// For the two functions in which the search spends its time. Flattening takes long to compile.
#ifdef MINTREE_QUICK_BUILD
#define MINTREE_HOT
#else
#define MINTREE_HOT [[gnu::noinline, gnu::flatten]]
#endif

namespace mintree::cores {

inline constexpr std::int64_t kEndlessWork = std::numeric_limits<std::int64_t>::max() / 2;

template <int Width>
class alignas(kApartBytes) Search {
  using Set = Rows<Width>;
  using Rank = typename Directions<Width>::Rank;
  using Answer = typename Recent<Width>::Answer;

 public:
  [[gnu::cold]] Search(const Directions<Width>& data, const Difficulty<Width>& difficulty, Switches switches,
                       Exchange<Width>& exchange, int thread, std::int64_t bytes)
      : data_(data),
        difficulty_(difficulty),
        on_(switches),
        exchange_(exchange),
        thread_(thread),
        floor_tests_(data),
        one_cut_(data),
        account_{.bytes_left = bytes},
        log_(thread, exchange.threads()),
        scratch_(data.count() + kTestsPerStep),
        box_(data.stride() + 1),  // never null, even with no columns
        // One unit of work reads about 512 words of bitsets, or 8 rows where there are no masks.
        question_cost_(1 + data.stride() * data.all().width() / 512 +
                       (Width == kAnyWidth ? data.rows() / 8 : 0)) {}

  // Returns nothing once `work` is spent, which is counted alike on every machine, or once its team halts.
  // What the stores hold lets the next attempt resume cheaply. Throws Stopped when `stop` says so.
  [[gnu::noinline]] std::optional<Fact<Width>> attempt(const Set& s, Budget budget, std::int64_t work,
                                                       Stop& stop, bool in_team) {
    stop_ = &stop;
    stack_top_ = stack_position();
    pause_at_ = this->work() + work;
    in_team_ = in_team;
    const auto write_floor = [&](Rank* floor) { data_.lowest(s, floor); };
    try {
      return *ask_any(s, write_floor, state_of(budget), data_.count(), data_.none(), {}).fact;
    } catch (const Paused&) {
      return std::nullopt;
    }
  }

  // Appends a tree for `s`, which fits `budget` with this root. A fact holds no more, so ask again below it.
  [[gnu::cold]] void write_tree(const Set& s, Budget budget, Root root, Stop& stop, Tree& tree) {
    if (is_pure(s)) return tree.push_back({kLeaf, data_.label(s.first())});
    const auto [direction, end, split] = root;
    const int small = budget.least_small() + split;
    std::pair left{data_.prefix(s, direction, end), budget.side(small)};
    std::pair right{s - left.first, budget.side(budget.size - 1 - small)};
    if (left.first.any() && right.first.any()) tree.push_back(data_.cut(direction, end));
    if (direction % 2) std::swap(left, right);
    for (const auto& [rows, share] : {left, right})
      if (const auto fact = rows.any() ? attempt(rows, share, kEndlessWork, stop, false) : std::nullopt) {
        assert(fact->fits);
        write_tree(rows, share, fact->root, stop, tree);
      }
  }

  // As `ask`, for a set that has a row.
  Answer ask_any(const Set& s, auto&& write_floor, BudgetState<Width>& state, int direction, const Set& liked,
                 AskOptions options) {
    if (!is_pure(s)) return ask(s, write_floor, state, direction, liked, options);
    leaf_.fits = true;
    leaf_.rows = data_.class_of(s.first());
    return {.fact = &leaf_};
  }

  // For a set of several classes. `write_floor` fills in ranks that no row of `s` lies below, if the stores
  // are needed.
  [[gnu::always_inline]] Answer ask(const Set& s, auto&& write_floor, BudgetState<Width>& state,
                                    int direction, const Set& liked, AskOptions options) {
    if (on_.recent)
      if (const Answer answer = state.recent.find(s, direction); answer.fact) {
        assert(answers(*answer.fact, s));
        count(kRecent);
        return answer;
      }
    if (state.budget.size > 1) write_floor(state.floor.data());
    return ask_uncached(s, state, direction, liked, options);
  }

  // Fills the step's `deepest` from the cores of `below`. Returns whether it saw all within the step's set.
  bool scan(BudgetState<Width>& state, BudgetState<Width>& below) {
    if (is_shared(below)) read_posts();
    return state.deepest.scan(below.cores, state.floor.data(), scratch_.data());
  }

  // Only when a step reaches it: a large budget has many splits, and each takes memory.
  [[gnu::noinline]] void add_split(BudgetState<Width>& to) {
    const Budget budget = to.budget;
    const int small = budget.least_small() + to.splits.size();
    to.splits.push_back({&state_of(budget.side(small)), &state_of(budget.side(budget.size - 1 - small))});
  }

  bool is_shared(const BudgetState<Width>& state) const {
    return in_team_ && state.budget.size >= kLeastSharedBudget;
  }
  const Directions<Width>& data() const { return data_; }
  const Difficulty<Width>& difficulty() const { return difficulty_; }
  const Switches& switches() const { return on_; }
  const LemmaLog& log() const { return log_; }
  std::int64_t work() const { return questions_ + account_.blocks_read / kBlocksPerWork; }
  void count(Counter counter, int times = 1) { counters_[counter] += times; }

  Counters counters() const {
    Counters all = counters_;
    all[kEvictions] = account_.evictions;
    return all;
  }

 private:
  struct Paused : std::exception {};
  static constexpr int kBlocksPerWork = 16;  // of the store, which take as long to read as a question
  // Smaller questions are too short to claim, and their cores wait in the outbox for a larger one.
  static constexpr int kLeastSharedBudget = 4;

  // The search recurses as deep as the budget. Other threads than the first may have as little as 512 KB.
  static constexpr std::intptr_t kStackBytes = 4 << 20, kHelperStackBytes = 384 << 10;
  static std::intptr_t stack_position() {
    return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
  }

  bool is_pure(const Set& s) const { return s.within(data_.class_of(s.first())); }

  // A tree gets all of `s` right. A core lies within `s`, and has two classes.
  bool answers(const Fact<Width>& fact, const Set& s) const {
    return fact.fits ? s.within(fact.rows) : fact.rows.within(s) && !is_pure(fact.rows);
  }

  [[gnu::noinline]] BudgetState<Width>& state_of(Budget budget) {
    return states_.try_emplace(budget, budget, data_, floor_tests_, account_).first->second;
  }

  // Keeps `work` out of its caller where sets live on the heap: flattened, they make five times the code.
  static auto inline_if_fixed(auto&& work) { return work(); }
  [[gnu::noinline]] static auto inline_if_fixed(auto&& work)
    requires(Width == kAnyWidth)
  {
    return work();
  }

  MINTREE_HOT Answer ask_uncached(const Set& s, BudgetState<Width>& state, int direction, const Set& liked,
                                  AskOptions options) {
    Fact<Width> fact;
    const Rank* box = inline_if_fixed([&] { return solve(s, state, liked, options, fact); });
    assert(!box || answers(fact, s));
    return box ? state.recent.add(fact, box, direction) : Answer{};
  }

  // Returns the box of `out`, which means nothing for a tree, or null if the question is put off.
  const Rank* solve(const Set& s, BudgetState<Width>& state, const Set& liked, AskOptions options,
                    Fact<Width>& out) {
    questions_ += question_cost_;
    stop_->tick(question_cost_);
    if (too_many_classes(s, state.budget, liked, out)) return box_of(out);
    if (state.budget.size == 1) {
      count(kOneCuts);
      one_cut_.decide(s, liked, out);
      if (!out.fits && on_.log_lemmas) out.lemma = log_.add(out.rows.words(), state.budget, {});
      return box_of(out);
    }
    if (is_shared(state)) read_posts();
    if (const Rank* box = options.skips_cores ? nullptr : find_core(s, state, liked, out)) return box;
    if (!is_shared(state)) return expand(s, state, out);
    const Claim claim = exchange_.claim(s, state.budget);
    if (options.may_defer && claim.was_taken()) {
      count(kDeferred);
      return nullptr;
    }
    const Rank* box = expand(s, state, out);
    exchange_.post(outbox_);
    outbox_.clear();
    return box;
  }

  // Valid until the next call.
  const Rank* box_of(const Fact<Width>& fact) {
    if (!fact.fits) data_.lowest(fact.rows, box_.data());
    return box_.data();
  }

  // Each class needs a leaf of its own, so one row from each of size + 2 classes is a core.
  bool too_many_classes(const Set& s, Budget budget, const Set& liked, Fact<Width>& out) {
    if (budget.size >= std::ssize(data_.classes()) - 1 || (budget.size > 0 && !on_.class_bound)) return false;
    out.rows = data_.none();
    Set rest = s;
    for (int missing = budget.size + 2; missing > 0; --missing) {
      if (!rest.any()) return false;
      const int row = pick(rest, liked);
      out.rows.add(row);
      rest -= data_.class_of(row);
    }
    count(kClassBound);
    return true;
  }

  const Rank* find_core(const Set& s, BudgetState<Width>& state, const Set& liked, Fact<Width>& out) {
    if (const auto [core, box] = state.cores.find(s, state.floor.data(), liked, scratch_.data()); core) {
      count(kCoreStore);
      counters_[kLikedRows] += core->rows.within(liked);
      out = {.fits = false, .rows = core->rows, .root = {}, .lemma = core->lemma};
      return box;
    }
    return nullptr;
  }

  MINTREE_HOT const Rank* expand(const Set& s, BudgetState<Width>& state, Fact<Width>& out) {
    if (work() > pause_at_ || (in_team_ && exchange_.halt.load(std::memory_order_relaxed))) throw Paused{};
    if (stack_top_ - stack_position() > (thread_ ? kHelperStackBytes : kStackBytes)) throw TooDeep{};
    count(kNodes);
    inline_if_fixed([&] { Step<Width>(*this, state, s, out).run(); });
    if (!out.fits && on_.log_lemmas) out.lemma = log_.add(out.rows.words(), state.budget, state.hints);
    if (in_team_ && !out.fits) queue_post(state.budget, out);
    return remember(state, out);
  }

  [[gnu::noinline]] void queue_post(Budget budget, const Fact<Width>& fact) {
    outbox_.push_back({thread_, budget, fact});
  }

  [[gnu::noinline]] const Rank* remember(BudgetState<Width>& state, const Fact<Width>& fact) {
    const Rank* box = box_of(fact);
    if (!fact.fits && on_.core_store) state.cores.add({fact.rows, fact.lemma}, box);
    return box;
  }

  [[gnu::noinline]] void read_posts() {
    exchange_.read(next_post_, inbox_);
    for (const auto& post : inbox_)
      if (post.thread != thread_) remember(state_of(post.budget), post.fact);
  }

  const Directions<Width>& data_;
  const Difficulty<Width>& difficulty_;
  const Switches on_;
  Exchange<Width>& exchange_;
  int thread_;
  bool in_team_ = false;
  FloorTests floor_tests_;
  OneCut<Width> one_cut_;
  StoreAccount account_;
  LemmaLog log_;
  std::map<Budget, BudgetState<Width>> states_;
  std::vector<std::size_t> scratch_;
  std::vector<Rank> box_;
  std::vector<typename Exchange<Width>::Post> inbox_, outbox_;
  Fact<Width> leaf_;
  Counters counters_{};
  Stop* stop_ = nullptr;
  std::intptr_t stack_top_ = 0;
  int question_cost_;
  std::int64_t questions_ = 0, pause_at_ = 0, next_post_ = 0;
};

}  // namespace mintree::cores
