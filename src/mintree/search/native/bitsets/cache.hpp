// What is known of each box and budget. The threads share it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "bitsets/answer.hpp"
#include "bitsets/bits.hpp"
#include "bitsets/turns.hpp"

namespace mintree::bitsets {

struct Key {
  Word hash;  // of the rows
  int rows;
  Budget budget;
};

// A box is stored as its path. A hash only finds it: a set is that box if it has as many rows and obeys the
// path.
class Cache {
 public:
  using Path = std::span<const Literal>;

  Cache(std::size_t bytes, bool is_shared) : shard_bytes_(bytes / kShards), is_shared_(is_shared) {}

  void clear() {
    for (Shard& shard : shards_) shard.slots.clear(), shard.entries.clear(), shard.paths.clear();
  }

  // Starts loading the slot that `find` will read. It takes no lock: a stale address does no harm.
  void prefetch(const Key& key) const {
    const Word hash = mix(key);
    const Shard& shard = shards_[hash >> kShardShift];
    const std::uintptr_t slot = hash & shard.mask.load(std::memory_order_relaxed);
    const std::uintptr_t address = shard.address.load(std::memory_order_relaxed) + slot * sizeof(Slot);
    __builtin_prefetch(reinterpret_cast<void*>(address));  // NOLINT(performance-no-int-to-ptr)
  }

  bool find(const Key& key, auto&& obeys, Answer& answer) {
    const Word hash = mix(key);
    Shard& shard = shards_[hash >> kShardShift];
    const auto lock = guard(shard);
    const Entry* const entry = shard.find(key, hash, obeys);
    if (entry) answer = entry->answer;
    return entry;
  }

  // `effort` is the logarithm of the work that the answer took.
  void add(const Key& key, Path path, auto&& obeys, const Answer& answer, int effort) {
    const Word hash = mix(key);
    Shard& shard = shards_[hash >> kShardShift];
    const auto lock = guard(shard);
    if (Entry* const entry = shard.find(key, hash, obeys)) {
      const Cost low = std::max(entry->answer.low, answer.low);
      if (answer.cost < entry->answer.cost) entry->answer = answer;
      entry->answer.low = low;
      entry->effort = std::max<int>(entry->effort, effort);
      return;
    }
    if (shard.bytes() > shard_bytes_) shard.forget();
    shard.paths.insert(shard.paths.end(), path.begin(), path.end());
    shard.entries.push_back({answer, key.budget, key.rows, static_cast<std::uint32_t>(hash),
                             static_cast<std::uint32_t>(shard.paths.size() - path.size()),
                             static_cast<std::uint16_t>(path.size()), static_cast<std::uint16_t>(effort)});
    2 * shard.entries.size() > shard.slots.size() ? shard.index() : shard.place(shard.entries.size() - 1);
  }

 private:
  static constexpr int kShards = 64, kShardShift = 58;

  struct alignas(64) Entry {
    Answer answer;
    Budget budget;
    int rows;
    std::uint32_t tag, start;
    std::uint16_t length, effort;
  };

  struct Slot {
    std::uint32_t tag = 0, number = 0;  // of the entry, from 1
  };

  struct alignas(64) Shard {
    std::atomic<std::uintptr_t> address = 0, mask = 0;  // of the slots
    std::vector<Slot> slots;
    alignas(64) SpinLock lock;
    std::vector<Entry> entries;
    std::vector<Literal> paths;

    // With room for the vectors to double.
    std::size_t bytes() const {
      return entries.size() * (2 * sizeof(Entry) + 4 * sizeof(Slot)) + paths.size() * 2 * sizeof(Literal);
    }
    Path path(const Entry& entry) const { return Path(paths).subspan(entry.start, entry.length); }

    Entry* find(const Key& key, std::uint32_t tag, auto&& obeys) {
      if (slots.empty()) return nullptr;
      for (std::size_t at = tag;; ++at) {
        const Slot slot = slots[at & (slots.size() - 1)];
        if (!slot.number) return nullptr;
        if (slot.tag != tag) continue;
        Entry& entry = entries[slot.number - 1];
        if (entry.rows == key.rows && entry.budget == key.budget && obeys(path(entry))) return &entry;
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
      std::size_t left = (entries.size() + 1) / 2, kept = 0, literals = 0;
      for (std::size_t& quota : quotas) left -= quota = std::min(quota, left);
      for (Entry entry : entries) {
        if (quotas[entry.effort]) {
          --quotas[entry.effort];
          continue;
        }
        if (literals < entry.start) std::ranges::copy(path(entry), paths.begin() + literals);
        entry.start = literals;
        literals += entry.length;
        entries[kept++] = entry;
      }
      entries.resize(kept);
      paths.resize(literals);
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
  std::size_t shard_bytes_;
  bool is_shared_;
};

}  // namespace mintree::bitsets
