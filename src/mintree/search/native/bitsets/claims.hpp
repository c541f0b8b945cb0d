// Keeps threads from trying the same cut at the same time.
#pragma once

#include <array>
#include <atomic>

#include "common/rows.hpp"

namespace mintree::bitsets {

// The cuts that some thread is trying, by hash. Another thread puts them off, as in Weill's ABDADA. A clash
// only changes the order of work.
class Claims {
 public:
  class Claim {
   public:
    Claim(Claims& claims, Word hash) : slot_(hash ? &claims.slot(hash) : nullptr) {
      if (slot_) slot_->store(hash, std::memory_order_relaxed);
    }
    Claim(const Claim&) = delete;
    ~Claim() {
      if (slot_) slot_->store(0, std::memory_order_relaxed);
    }

   private:
    std::atomic<Word>* slot_;
  };

  bool is_taken(Word hash) { return hash && slot(hash).load(std::memory_order_relaxed) == hash; }

 private:
  std::atomic<Word>& slot(Word hash) { return slots_[hash >> 54]; }

  std::array<std::atomic<Word>, 1024> slots_{};
};

}  // namespace mintree::bitsets
