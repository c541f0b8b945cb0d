// The log behind a certificate: each core, with the earlier cores that it follows from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "cores/budget.hpp"
#include "cores/fact.hpp"

namespace mintree::cores {

// Lemmas by rising budget, so the last is the conclusion. Hints are positions in this order.
struct Proof {
  std::vector<std::int32_t> sizes, depths, hint_counts, hints;
  std::vector<Word> rows;  // a bitset per lemma, of words_for(rows of the table) words
};

class LemmaLog {
 public:
  LemmaLog(int rows, int thread, int threads, std::int64_t bytes)
      : width_(words_for(rows)), thread_(thread), threads_(threads), bytes_left_(bytes) {}

  [[gnu::noinline]] LemmaId add(std::span<const Word> rows, Budget budget,
                                const std::vector<LemmaId>& hints) {
    const std::size_t id = lemmas_.size() * threads_ + thread_;
    bytes_left_ -= sizeof(Lemma) + width_ * sizeof(Word) + hints.size() * sizeof(LemmaId);
    if (bytes_left_ < 0 || id >= kNoLemma) throw std::bad_alloc();
    for (const Word word : rows.first(width_)) rows_.push_back(word);
    for (const LemmaId hint : hints) hints_.push_back(hint);
    lemmas_.push_back({budget, hints_.size()});
    return id;
  }

  // Only the lemmas that `conclusion` rests on, from the logs of all threads.
  static Proof trim(const std::vector<const LemmaLog*>& logs, LemmaId conclusion) {
    const auto log_of = [&](LemmaId id) -> const LemmaLog& { return *logs[id % logs.size()]; };
    std::size_t ids = 0;
    for (const LemmaLog* log : logs) ids = std::max(ids, log->lemmas_.size() * logs.size());
    std::vector<std::int32_t> position(ids, -1);
    std::map<Budget, std::vector<LemmaId>, std::greater<>> needed{
        {log_of(conclusion).at(conclusion).budget, {conclusion}}};
    for (auto& [budget, group] :
         needed) {  // hints have smaller budgets, so they land in groups still to come
      std::ranges::sort(group);
      for (const LemmaId id : group)
        log_of(id).each_hint(id, [&](LemmaId hint) {
          if (std::exchange(position[hint], 0) < 0) needed[log_of(hint).at(hint).budget].push_back(hint);
        });
    }
    Proof proof;
    for (auto group = needed.rbegin(); group != needed.rend(); ++group)
      for (const LemmaId id : group->second) {
        position[id] = proof.sizes.size();
        proof.sizes.push_back(group->first.size);
        proof.depths.push_back(group->first.depth);
        log_of(id).append_rows(id, proof.rows);
        const std::size_t before = proof.hints.size();
        log_of(id).each_hint(id, [&](LemmaId hint) { proof.hints.push_back(position[hint]); });
        proof.hint_counts.push_back(proof.hints.size() - before);
      }
    return proof;
  }

 private:
  struct Lemma {
    Budget budget;
    std::size_t hints_end;
  };

  const Lemma& at(LemmaId id) const { return lemmas_[id / threads_]; }

  void append_rows(LemmaId id, std::vector<Word>& to) const {
    for (std::size_t i = 0; i < width_; ++i) to.push_back(rows_[id / threads_ * width_ + i]);
  }

  void each_hint(LemmaId id, auto&& visit) const {
    const std::size_t index = id / threads_, begin = index ? lemmas_[index - 1].hints_end : 0;
    std::for_each(hints_.begin() + begin, hints_.begin() + lemmas_[index].hints_end, visit);
  }

  std::size_t width_;
  unsigned thread_, threads_;
  std::int64_t bytes_left_;
  std::deque<Lemma> lemmas_;
  std::deque<Word> rows_;
  std::deque<LemmaId> hints_;
};

}  // namespace mintree::cores
