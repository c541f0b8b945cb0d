// The answer for each set of rows and budget that was searched. The threads share it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cstdint>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "common/rows.hpp"
#include "driver/loss.hpp"

namespace mintree {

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

// The hash of a set is the sum of those of its words. An empty word adds nothing.
inline Word hash_word(Word word, int index) {
  const Word key = (2 * static_cast<Word>(index) + 1) * 0x9E3779B97F4A7C15;
  const auto product = static_cast<unsigned __int128>(word) * key;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> kWordBits);
}

struct Key {
  Word hash;  // of the rows
  int rows;
  Budget budget;
  bool is_relaxed = false;  // the least leaf is ignored
};

// A set is stored as the path of cuts that leads to it. The hash only finds an entry, so a clash does no
// harm: a set is the entry's if it has as many rows, and `obeys(path)` says that they all follow that path.
template <class Answer, class Step>
class Cache {
 public:
  using Path = std::span<const Step>;

  // An answer's tree may hold `tree_bytes` on the heap.
  Cache(std::size_t bytes, std::size_t tree_bytes, bool is_shared)
      : shard_bytes_(std::min(bytes / kShards, kMostShardBytes)),
        tree_bytes_(tree_bytes),
        is_shared_(is_shared) {}

  // Starts loading the slot that `find` will read. It takes no lock: a stale address does no harm.
  void prefetch(const Key& key) const {
    const Word hash = mix(key);
    const Shard& shard = shards_[hash >> kShardShift];
    const std::uintptr_t slot = hash & shard.mask.load(std::memory_order_relaxed);
    const std::uintptr_t address = shard.address.load(std::memory_order_relaxed) + slot * sizeof(Slot);
    __builtin_prefetch(reinterpret_cast<void*>(address));  // NOLINT(performance-no-int-to-ptr)
  }

  // Adds what is known to `answer`, and tells whether anything is.
  bool find(const Key& key, auto&& obeys, Answer& answer) {
    const Word hash = mix(key);
    Shard& shard = shards_[hash >> kShardShift];
    const auto lock = guard(shard);
    const Entry* const entry = shard.find(key, hash, obeys);
    if (entry) answer.merge(entry->answer);
    return entry;
  }

  // The more `work` an answer took, the longer it is kept.
  void add(const Key& key, Path path, auto&& obeys, const Answer& answer, std::uint64_t work) {
    const auto effort = static_cast<std::uint8_t>(std::bit_width(work));
    const Word hash = mix(key);
    Shard& shard = shards_[hash >> kShardShift];
    const auto lock = guard(shard);
    if (Entry* const entry = shard.find(key, hash, obeys)) {
      entry->answer.merge(answer);
      assert(entry->answer.low <= entry->answer.cost + Loss::kRounding * key.rows);
      entry->effort = std::max(entry->effort, effort);
      return;
    }
    if (shard.bytes() + shard.entries.size() * tree_bytes_ > shard_bytes_) shard.forget();
    shard.paths.insert(shard.paths.end(), path.begin(), path.end());
    shard.entries.push_back({answer, key.budget, key.rows, static_cast<std::uint32_t>(hash),
                             static_cast<std::uint32_t>(shard.paths.size() - path.size()),
                             static_cast<std::uint16_t>(path.size()), effort, key.is_relaxed});
    if (2 * shard.entries.size() > shard.slots.size()) return shard.index();
    shard.place(shard.entries.size() - 1);
  }

 private:
  static constexpr int kShards = 64, kShardShift = 58;
  static constexpr std::size_t kMostShardBytes = std::size_t{1} << 32;  // keeps indices within 32 bits

  struct alignas(64) Entry {
    Answer answer;
    Budget budget;
    int rows;
    std::uint32_t tag, start;
    std::uint16_t length;
    std::uint8_t effort;  // the logarithm of the work
    bool is_relaxed;
  };

  struct Slot {
    std::uint32_t tag = 0, number = 0;  // of the entry, from 1
  };

  struct alignas(64) Shard {
    std::atomic<std::uintptr_t> address = 0, mask = 0;  // of the slots
    std::vector<Slot> slots;
    alignas(64) SpinLock lock;
    std::vector<Entry> entries;
    std::vector<Step> paths;

    // With room for the vectors to double.
    std::size_t bytes() const {
      return entries.size() * (2 * sizeof(Entry) + 4 * sizeof(Slot)) + paths.size() * 2 * sizeof(Step);
    }
    Path path(const Entry& entry) const { return Path(paths).subspan(entry.start, entry.length); }

    Entry* find(const Key& key, std::uint32_t tag, auto&& obeys) {
      if (slots.empty()) return nullptr;
      for (std::size_t at = tag;; ++at) {
        const Slot slot = slots[at & (slots.size() - 1)];
        if (!slot.number) return nullptr;
        if (slot.tag != tag) continue;
        Entry& entry = entries[slot.number - 1];
        if (entry.rows == key.rows && entry.budget == key.budget && entry.is_relaxed == key.is_relaxed &&
            obeys(path(entry)))
          return &entry;
      }
    }

    void place(std::size_t entry) {
      std::size_t at = entries[entry].tag;
      while (slots[at & (slots.size() - 1)].number) ++at;
      slots[at & (slots.size() - 1)] = {entries[entry].tag, static_cast<std::uint32_t>(entry + 1)};
    }

    void index() {
      slots.assign(std::bit_ceil(2 * entries.size() + 16), {});
      address = reinterpret_cast<std::uintptr_t>(slots.data()), mask = slots.size() - 1;
      for (std::size_t entry = 0; entry < entries.size(); ++entry) place(entry);
    }

    // Drops the half that took the least effort, the oldest first among equals.
    void forget() {
      std::array<std::size_t, kWordBits + 1> quotas{};
      for (const Entry& entry : entries) ++quotas[entry.effort];
      std::size_t left = (entries.size() + 1) / 2, kept = 0, steps = 0;
      for (std::size_t& quota : quotas) left -= quota = std::min(quota, left);
      for (Entry entry : entries) {
        if (quotas[entry.effort]) {
          --quotas[entry.effort];
          continue;
        }
        if (steps < entry.start) std::ranges::copy(path(entry), paths.begin() + steps);
        entry.start = steps;
        steps += entry.length;
        entries[kept++] = entry;
      }
      entries.resize(kept);
      paths.resize(steps);
      index();
    }
  };

  static Word mix(const Key& key) {
    return hash_word(key.hash + hash_word(key.budget.size + 1, key.budget.depth), 0);
  }

  std::unique_lock<SpinLock> guard(Shard& shard) const {
    return is_shared_ ? std::unique_lock(shard.lock) : std::unique_lock<SpinLock>();
  }

  std::array<Shard, kShards> shards_;
  std::size_t shard_bytes_, tree_bytes_;
  bool is_shared_;
};

}  // namespace mintree
