// Runs one job on the calling thread, and on helper threads too once it proves to be long.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <limits>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "common/stop.hpp"

namespace mintree {

class Team {
 public:
  using Job = std::function<void(int thread, Stop& stop)>;  // the calling thread is number 0

  // The first thread to end the job ends it for all. If it threw an exception, that is thrown again here.
  void run(int threads, Stop& stop, const Job& job) {
    job_ = &job, stop_ = &stop, threads_ = threads;
    recruit_at_ = stop.work() + kSoloWork;
    work(0, stop);
    for (std::thread& helper : helpers_) helper.join();
    helpers_.clear();
    threads_ = 1;
    is_over_ = false;
    if (failure_) std::rethrow_exception(std::exchange(failure_, {}));
  }

  // A job must call this often.
  void check(int thread) {
    if (is_over_.load(std::memory_order_relaxed)) throw Dismissed{};
    while (thread == 0 && std::ssize(helpers_) + 1 < threads_ && stop_->work() > recruit_at_)
      helpers_.emplace_back(&Team::help, this, static_cast<int>(helpers_.size()) + 1);
  }

 private:
  static constexpr int kSoloWork = 1000;  // a shorter job is not worth starting threads
  struct Dismissed : std::exception {};

  void help(int thread) {
    Stop stop(std::numeric_limits<double>::infinity(), [&] { check(thread); });
    work(thread, stop);
  }

  void work(int thread, Stop& stop) {
    try {
      (*job_)(thread, stop);
    } catch (const Dismissed&) {
      return;
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    is_over_ = true;
  }

  const Job* job_ = nullptr;
  const Stop* stop_ = nullptr;
  int threads_ = 1;
  std::int64_t recruit_at_ = 0;
  std::vector<std::thread> helpers_;
  std::atomic<bool> is_over_ = false;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace mintree
