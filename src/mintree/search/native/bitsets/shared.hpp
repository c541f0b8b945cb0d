// What all searches of one table have in common, on whichever thread they run.
#pragma once

#include <array>
#include <atomic>

#include "bitsets/cache.hpp"
#include "bitsets/data.hpp"

namespace mintree::bitsets {

inline constexpr int kUnlimited = (1 << 30) - 1;

struct Counters {
  std::int64_t nodes = 0, depth_two = 0, similarity_bound = 0, cousin_bound = 0, error_cache = 0;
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

struct Shared {
  Data data;
  std::size_t bytes;  // beside the data
  int threads;
  bool depth_two, similarity_bound, cousin_bound, error_cache;
  Cache cache;
  Claims claims;

  Shared(const Problem& problem, const Settings& settings)
      : data(problem, settings.memory_bytes),
        bytes(settings.memory_bytes - data.bytes()),
        threads(settings.threads),
        depth_two(settings.get("depth_two")),
        similarity_bound(settings.get("similarity_bound") && problem.min_leaf <= 1),
        cousin_bound(settings.get("cousin_bound") && similarity_bound),
        error_cache(settings.get("error_cache")),
        cache(bytes / 2, threads > 1) {}
};

}  // namespace mintree::bitsets
