// Logs the lemmas of a certificate: each core, with the earlier cores that it follows from.
#pragma once

#include <bit>
#include <cassert>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "cores/budget.hpp"
#include "cores/fact.hpp"
#include "cores/spool.hpp"

namespace mintree::cores {

struct Lemma {
  Budget budget;
  std::vector<LemmaId> hints;
  std::vector<std::uint32_t> row_steps;  // from the last row down to the one before it, and so on to 0
};

// One thread's lemmas. An id is above those of its hints, whichever thread logged them (Lamport's clock),
// and its remainder names the thread. So threads share nothing, and their logs still merge into one order.
class LemmaLog {
 public:
  LemmaLog(int thread, int threads) : threads_(threads), last_(thread) {}

  [[gnu::noinline]] LemmaId add(std::span<const Word> rows, Budget budget, std::span<const LemmaId> hints) {
    std::uint64_t id = std::uint64_t{last_} + threads_;
    for (const LemmaId hint : hints)
      if (hint >= id) id += ((hint - id) / threads_ + 1) * threads_;
    assert(id % threads_ == last_ % threads_);
    if (id >= kNoLemma) throw SpoolFailure("the proof has too many lemmas for a certificate");
    spool_.push_record(rows.size() * kWordBits + hints.size() + 4, [&](auto&& push) {
      int before = 0;  // differences are small, and so take few bytes
      for (int i = 0; i < std::ssize(rows); ++i)
        for (Word rest = rows[i]; rest; rest &= rest - 1) {
          const int row = i * kWordBits + std::countr_zero(rest);
          push(row - std::exchange(before, row));
        }
      for (const LemmaId hint : hints) push(id - hint);
      push(hints.size());
      push(budget.depth);
      push(budget.size);
      push(id - last_);
    });
    return last_ = id;
  }

  // The rest is for a copy, which is read from the last lemma to the first.

  // Moves on to the lemma `id`, which the log has, and which is below the one before.
  void read(LemmaId id, Lemma& lemma) {
    for (bool is_found = false; !is_found; last_ -= spool_.pop()) {
      if (!spool_.open_record()) throw std::logic_error("a hint is missing from the log of lemmas");
      is_found = last_ == id;
    }
    lemma.budget.size = spool_.pop();
    lemma.budget.depth = spool_.pop();
    lemma.hints.resize(spool_.pop());
    for (LemmaId& hint : lemma.hints) hint = id - spool_.pop();
    for (lemma.row_steps.clear(); spool_.record_has_more();) lemma.row_steps.push_back(spool_.pop());
  }

 private:
  unsigned threads_;
  LemmaId last_;
  Spool spool_;
};

}  // namespace mintree::cores
