// Lets threads share the cores that they have found, and see the questions that the others are working on.
//
// All threads search the same tree of questions. One that finds a question taken goes on to the next, and
// comes back later: by then a core is posted, or it helps out further down (Weill's ABDADA, from game
// search). Each thread copies posted cores into stores of its own, so that look-ups need no lock.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "cores/budget.hpp"
#include "cores/fact.hpp"

namespace mintree::cores {

// What one thread writes often lies this far from what others read, so that they share no cache line.
inline constexpr int kApartBytes = 128;

// Marks a question as taken while it lives. A collision of hashes changes only the order of work.
class Claim {
 public:
  Claim(std::atomic<Word>& slot, Word hash) : slot_(slot), was_taken_(slot.exchange(hash) == hash) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    if (!was_taken_) slot_.store(0);
  }
  bool was_taken() const { return was_taken_; }

 private:
  std::atomic<Word>& slot_;
  bool was_taken_;
};

template <int Width>
class alignas(kApartBytes) Exchange {
 public:
  struct Post {
    int thread = 0;
    Budget budget;
    Fact<Width> fact;
  };

  explicit Exchange(int threads)
      : threads_(threads),
        claims_(threads > 1 ? threads * kClaimsPerThread : 0),
        posts_(threads > 1 ? kKeptPosts : 0) {}

  int threads() const { return threads_; }
  std::atomic<bool> halt = false;  // some thread has the final answer, or has stopped

  Claim claim(const Rows<Width>& s, Budget budget) {
    Word hash = static_cast<Word>(budget.size) << 32 | budget.depth;
    for (int i = 0; i < s.width(); ++i) hash = (std::rotl(hash, 29) ^ s.word(i)) * 0x9E3779B97F4A7C15;
    return {claims_[(hash >> 32) % claims_.size()], hash | 1};
  }

  [[gnu::noinline]] void post(std::span<const Post> posts) {
    const std::lock_guard lock(mutex_);
    std::int64_t next = posted_;
    for (const Post& post : posts) posts_[next++ % kKeptPosts] = post;
    posted_ = next;
  }

  // Copies the posts from number `next` on. A thread that lags far behind misses some, which is harmless.
  void read(std::int64_t& next, std::vector<Post>& inbox) {
    inbox.clear();
    if (next == posted_.load()) return;
    const std::lock_guard lock(mutex_);
    const std::int64_t end = posted_;
    for (next = std::max(next, end - kKeptPosts); next < end; ++next)
      inbox.push_back(posts_[next % kKeptPosts]);
  }

 private:
  static constexpr std::int64_t kKeptPosts = 1 << 14;
  static constexpr int kClaimsPerThread = 4096;  // far above the depth of a search, so collisions are rare
  int threads_;
  std::vector<std::atomic<Word>> claims_;
  std::vector<Post> posts_;  // a ring
  alignas(kApartBytes) std::mutex mutex_;
  std::atomic<std::int64_t> posted_ = 0;
};

}  // namespace mintree::cores
