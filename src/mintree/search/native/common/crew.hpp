// Runs one job on several threads, while the calling thread watches the clock and passes on their results.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <limits>
#include <mutex>
#include <thread>
#include <vector>

#include "common/stop.hpp"

namespace mintree {

class Crew {
 public:
  using Job = std::function<void(int thread, Stop& stop)>;

  // Returns when `job` has ended on each of `threads` new threads. Meanwhile `relay` runs on the calling
  // thread every few milliseconds, and once more at the end, even a sudden one. The first exception, from
  // `stop`, `relay` or a job, ends the jobs through their own Stop and is thrown again here.
  static void run(int threads, Stop& stop, const Job& job, const std::function<void()>& relay) {
    Crew crew;
    for (int thread = 0; thread < threads; ++thread)
      crew.threads_.emplace_back(&Crew::work, &crew, thread, std::cref(job));
    try {
      while (!crew.wait()) {
        relay();
        stop.tick(kWaitMicroseconds);  // the jobs have worked for that long
      }
    } catch (const Stopped&) {
      crew.fail();
    }
    crew.join();
    relay();
    if (crew.failure_) std::rethrow_exception(crew.failure_);
  }

  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { join(); }

 private:
  static constexpr int kWaitMicroseconds = 5000;

  Crew() = default;

  void work(int thread, const Job& job) {
    try {
      Stop stop(std::numeric_limits<double>::infinity(), [this] {
        if (halt_) throw Stopped{};
      });
      job(thread, stop);
    } catch (...) {
      fail();
    }
    const std::lock_guard lock(mutex_);
    ++ended_;
    changed_.notify_one();
  }

  void fail() {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    halt_ = true;
  }

  // Whether all jobs have ended. The system's clock is the one whose waits the thread sanitizer knows.
  bool wait() {
    std::unique_lock lock(mutex_);
    return changed_.wait_until(
        lock, std::chrono::system_clock::now() + std::chrono::microseconds(kWaitMicroseconds),
        [this] { return ended_ == threads_.size(); });
  }

  void join() {
    halt_ = true;
    for (std::thread& thread : threads_)
      if (thread.joinable()) thread.join();
  }

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t ended_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> halt_ = false;
};

}  // namespace mintree
