// One thread of the core-guided search: can this budget classify these rows?
//
// A tree for a set serves every subset. So a "no" holds for every set that contains its core, and a "yes" for
// every set within the rows that its tree gets right. Both are remembered; docs/cores.md has the whole
// argument.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <new>
#include <optional>
#include <vector>

#include "common/stop.hpp"
#include "common/too_deep.hpp"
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
  [[gnu::cold]] Search(const Directions<Width>& data, Switches switches, Exchange<Width>& exchange,
                       int thread, std::int64_t bytes)
      : data_(data),
        on_(switches),
        exchange_(exchange),
        thread_(thread),
        floor_tests_(data),
        one_cut_(data),
        account_{.bytes_left = bytes},
        log_(thread, exchange.threads()),
        scratch_(std::max(data.rows(), data.count()) + kTestsPerStep),
        box_(data.stride() + 1),  // never null, even with no columns
        question_cost_(1 + data.stride() * data.all().width() / 512 +
                       (Width == kAnyWidth ? data.rows() / 8 : 0)) {}

  // Returns nothing once `work` is spent, which counts effort alike on every machine, or once its team halts.
  // What the stores hold lets the next attempt resume cheaply. Throws Stopped when `stop` says so.
  [[gnu::noinline]] std::optional<Fact<Width>> attempt(const Set& s, Budget budget, std::int64_t work,
                                                       Stop& stop, bool in_team) {
    stop_ = &stop;
    stack_top_ = stack_position();
    pause_at_ = this->work() + work;
    in_team_ = in_team;
    const auto write_floor = [&](Rank* floor) { data_.lowest(s, floor); };
    try {
      return *ask_any(s, write_floor, level(budget), data_.count(), data_.none(), {}).fact;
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
    const bool downwards = direction & 1;
    if (left.first.any() && right.first.any())
      tree.push_back({direction / 2, downwards ? data_.top(direction) - end : end - 1});
    if (downwards) std::swap(left, right);
    for (const auto& [rows, share] : {left, right})
      if (const auto fact = rows.any() ? attempt(rows, share, kEndlessWork, stop, false) : std::nullopt)
        write_tree(rows, share, fact->root, stop, tree);
  }

  // As `ask`, for a set that has a row.
  Answer ask_any(const Set& s, auto&& write_floor, Level<Width>& level, int direction, const Set& in_cores,
                 Manner manner) {
    if (!is_pure(s)) return ask(s, write_floor, level, direction, in_cores, manner);
    leaf_.fits = true;
    leaf_.rows = data_.class_of(s.first());
    return {.fact = &leaf_};
  }

  // For a set of several classes. `write_floor` fills in ranks that no row of `s` lies below, if the stores
  // are needed.
  [[gnu::always_inline]] Answer ask(const Set& s, auto&& write_floor, Level<Width>& level, int direction,
                                    const Set& in_cores, Manner manner) {
    if (on_.recent)
      if (const Answer answer = level.recent.find(s, direction); answer.fact) {
        count(kRecent);
        return answer;
      }
    if (level.budget.size > 1) write_floor(level.floor.data());
    return ask_anew(s, level, direction, in_cores, manner);
  }

  // Fills the step's `deepest` from the cores of `below`. Returns whether it has seen all that lie within
  // `s`.
  bool survey(Level<Width>& level, Level<Width>& below, int enough) {
    if (is_shared(below)) read_news();
    return level.deepest.survey(below.cores, level.floor.data(), enough, scratch_.data());
  }

  // Only when a step reaches it: a large budget has many splits, and each takes memory.
  [[gnu::noinline]] void add_split(Level<Width>& to) {
    const Budget budget = to.budget;
    const int small = budget.least_small() + to.splits.size();
    to.splits.push_back({&level(budget.side(small)), &level(budget.side(budget.size - 1 - small))});
  }

  bool is_shared(const Level<Width>& level) const {
    return in_team_ && level.budget.size >= kLeastSharedBudget;
  }
  const Directions<Width>& data() const { return data_; }
  const Switches& switches() const { return on_; }
  const LemmaLog& log() const { return log_; }
  std::int64_t work() const { return questions_ + account_.blocks_read / 16; }
  void count(Counter counter) { ++counters_[counter]; }

  Counters counters() const {
    Counters all = counters_;
    all[kEvictions] = account_.evictions;
    return all;
  }

 private:
  struct Paused : std::exception {};
  // Smaller answers are quicker found again than passed on. They wait in the outbox for a shared one.
  static constexpr int kLeastPostedBudget = 3;
  static constexpr int kLeastSharedBudget = 4;  // smaller questions are too short to claim

  // The search recurses as deep as the budget. Other threads than the first may have as little as 512 KB.
  static constexpr std::intptr_t kStackBytes = 4 << 20, kHelperStackBytes = 384 << 10;
  static std::intptr_t stack_position() {
    return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
  }

  bool is_pure(const Set& s) const { return s.within(data_.class_of(s.first())); }

  [[gnu::noinline]] Level<Width>& level(Budget budget) {
    return levels_.try_emplace(budget, budget, data_, floor_tests_, account_).first->second;
  }

  // Keeps `work` out of its caller where sets live on the heap: flattened, they make five times the code.
  static auto flat_if_fixed(auto&& work) { return work(); }
  [[gnu::noinline]] static auto flat_if_fixed(auto&& work)
    requires(Width == kAnyWidth)
  {
    return work();
  }

  MINTREE_HOT Answer ask_anew(const Set& s, Level<Width>& level, int direction, const Set& in_cores,
                              Manner manner) {
    Fact<Width> fact;
    const Rank* box = flat_if_fixed([&] { return find_out(s, level, in_cores, manner, fact); });
    return box ? level.recent.add(fact, box, direction) : Answer{};
  }

  // Returns the box of `out`, which means nothing for a tree, or null if the question is put off.
  const Rank* find_out(const Set& s, Level<Width>& level, const Set& in_cores, Manner manner,
                       Fact<Width>& out) {
    questions_ += question_cost_;
    stop_->tick(question_cost_);
    if (too_many_classes(s, level.budget, in_cores, out)) return box_of(out);
    if (level.budget.size == 1) {
      count(kOneCuts);
      one_cut_.decide(s, in_cores, out);
      if (!out.fits && on_.log_lemmas) out.lemma = log_.add(out.rows.words(), level.budget, {});
      return box_of(out);
    }
    if (is_shared(level)) read_news();
    if (const Rank* box = manner.skips_cores ? nullptr : find_core(s, level, in_cores, out)) return box;
    if (const auto* tree = level.trees.find(s, scratch_.data())) {
      count(kTreeStore);
      out = {.fits = true, .rows = tree->right, .root = tree->root};
      return box_of(out);
    }
    if (!is_shared(level)) return expand(s, level, out);
    const Claim claim = exchange_.claim(s, level.budget);
    if (manner.may_defer && claim.was_taken()) {
      count(kDeferred);
      return nullptr;
    }
    const Rank* box = expand(s, level, out);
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
  bool too_many_classes(const Set& s, Budget budget, const Set& in_cores, Fact<Width>& out) {
    if (budget.size >= std::ssize(data_.classes()) - 1 || (budget.size > 0 && !on_.class_bound)) return false;
    out.rows = data_.none();
    Set rest = s;
    for (int missing = budget.size + 2; missing > 0; --missing) {
      if (!rest.any()) return false;
      const int row = pick(rest, in_cores);
      out.rows.add(row);
      rest -= data_.class_of(row);
    }
    count(kClassBound);
    return true;
  }

  const Rank* find_core(const Set& s, Level<Width>& level, const Set& in_cores, Fact<Width>& out) {
    if (const auto [core, box] = level.cores.find(s, level.floor.data(), in_cores, scratch_.data()); core) {
      count(kCoreStore);
      counters_[kLikedRows] += core->rows.within(in_cores);
      out = {.fits = false, .rows = core->rows, .root = {}, .lemma = core->lemma};
      return box;
    }
    return nullptr;
  }

  MINTREE_HOT const Rank* expand(const Set& s, Level<Width>& level, Fact<Width>& out) {
    if (work() > pause_at_ || (in_team_ && exchange_.halt.load(std::memory_order_relaxed))) throw Paused{};
    if (stack_top_ - stack_position() > (thread_ ? kHelperStackBytes : kStackBytes)) throw TooDeep{};
    count(kNodes);
    flat_if_fixed([&] { Step<Width>(*this, level, s, out).run(); });
    if (!out.fits && on_.log_lemmas) out.lemma = log_.add(out.rows.words(), level.budget, level.hints);
    if (in_team_ && level.budget.size >= kLeastPostedBudget) announce(level.budget, out);
    return remember(level, out);
  }

  [[gnu::noinline]] void announce(Budget budget, const Fact<Width>& fact) {
    outbox_.push_back({thread_, budget, fact});
  }

  [[gnu::noinline]] const Rank* remember(Level<Width>& level, const Fact<Width>& fact) {
    const Rank* box = box_of(fact);
    if (fact.fits && on_.tree_store) level.trees.add({fact.rows, fact.root});
    if (!fact.fits && on_.core_store) level.cores.add({fact.rows, fact.lemma}, box);
    return box;
  }

  [[gnu::noinline]] void read_news() {
    exchange_.read(next_post_, news_);
    for (const auto& post : news_)
      if (post.thread != thread_) remember(level(post.budget), post.fact);
  }

  const Directions<Width>& data_;
  const Switches on_;
  Exchange<Width>& exchange_;
  int thread_;
  bool in_team_ = false;
  FloorTests floor_tests_;
  OneCut<Width> one_cut_;
  StoreAccount account_;
  LemmaLog log_;
  std::map<Budget, Level<Width>> levels_;
  std::vector<std::size_t> scratch_;
  std::vector<Rank> box_;
  std::vector<typename Exchange<Width>::Post> news_, outbox_;
  Fact<Width> leaf_;
  Counters counters_{};
  Stop* stop_ = nullptr;
  std::intptr_t stack_top_ = 0;
  int question_cost_;
  std::int64_t questions_ = 0, pause_at_ = 0, next_post_ = 0;
};

}  // namespace mintree::cores
