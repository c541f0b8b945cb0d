// The kernel for many-valued columns, as the driver sees it. Its threads share the root cuts.
#pragma once

#include <algorithm>
#include <deque>
#include <new>
#include <optional>

#include "bins/search.hpp"

namespace mintree::bins {

template <class LastLevels>
class Kernel {
 public:
  // The cache, the grids and the recent sets each get a third of the spare bytes.
  Kernel(Context& context, std::size_t bytes, int threads)
      : context_(context),
        thread_bytes_(kBytesPerValue * context.instance.table.ranks.size()),
        threads_(static_cast<int>(std::clamp<std::size_t>(bytes / (2 * thread_bytes_ + 1), 1, threads))),
        cache_(spare(bytes) / 3, kBytesPerTree, threads_ > 1) {
    for (int thread = 0; thread < threads_; ++thread)
      searches_.emplace_back(context, cache_, thread, spare(bytes) / 3 * 2 / threads_);
  }

  Cost solve(Budget budget, Cost limit, Stop& stop) {
    Incumbent& incumbent = *context_.incumbent;
    const bool is_goal = budget == incumbent.question.budget;
    if (!view_) view_.emplace(context_.instance, stop);
    // A search that ended by an exception may have left a grid half updated.
    searches_[0].start(*view_, stop, !std::exchange(has_ended_well_, false));
    const auto offer = [&](Answer answer) {
      if (!is_goal) answer.low = 0;
      incumbent.offer(answer);
    };
    const auto share_cuts = [&](Node& node) {
      node.is_paced = is_goal && incumbent.question.pace && !budget.limits_size();
      const auto report = [&](int thread) {
        offer(node.answer());
        if (node.is_paced && !thread) node.lower_limit(incumbent.pace(node.progress()));
      };
      report(0);
      context_.team.run(threads_, stop, [&](int thread, Stop& own) {
        if (thread) searches_[thread].start(*view_, own, true);
        searches_[thread].try_cuts(node, [&] { report(thread); });
      });
    };
    const Precision precision = is_goal ? Precision{.limit = limit} : beyond(limit, context_.switches);
    const Answer answer = searches_[0].solve(
        *view_, {budget, context_.instance.min_leaf, precision, !is_goal}, incumbent.best(), share_cuts);
    has_ended_well_ = true;
    offer(answer);
    return answer.low;
  }

 private:
  static constexpr std::size_t kBytesPerValue = 64;  // the ranks, and the sorted columns of a few levels
  static constexpr std::size_t kBytesPerTree = 3 * (sizeof(Branch) + 32);  // it shares any further branches

  std::size_t spare(std::size_t bytes) const {
    if (bytes < thread_bytes_) throw std::bad_alloc();
    return bytes - threads_ * thread_bytes_;
  }

  Context& context_;
  std::size_t thread_bytes_;
  int threads_;
  Search<LastLevels>::Answers cache_;
  std::deque<Search<LastLevels>> searches_;
  std::optional<View> view_;  // of all rows
  bool has_ended_well_ = false;
};

}  // namespace mintree::bins
