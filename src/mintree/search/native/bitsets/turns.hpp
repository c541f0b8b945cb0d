// How threads keep out of each other's way.
#pragma once

#include <array>
#include <atomic>
#include <thread>

#include "common/rows.hpp"

namespace mintree::bitsets {

// For a few instructions at a time, where a mutex would cost more than they do.
class SpinLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire))
      for (int tries = 0; is_held_.load(std::memory_order_relaxed); ++tries)
        if (tries > 1000) std::this_thread::yield();
  }

  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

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
