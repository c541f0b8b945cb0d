// Counts a search's work, and ends the search at its deadline.
//
// It unwinds by exception, so a search that is cut short can never pass for a "no".
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <utility>

namespace mintree {

struct Stopped : std::exception {};

class Stop {
 public:
  // `poll` runs about every 20 ms. `on_work` runs by counted work instead, and so at the same places in each
  // run. It gets the work so far. Both may throw to end the search.
  explicit Stop(double seconds, std::function<void()> poll = {},
                std::function<void(std::int64_t)> on_work = {})
      : deadline_(after(seconds)),
        next_poll_(after(kPollSeconds)),
        poll_(std::move(poll)),
        on_work_(std::move(on_work)) {}

  std::int64_t work() const { return work_ + kWorkPerCheck - credit_; }

  // Cheap enough for every node. `work` is the cost since the last call, in units of roughly a microsecond.
  void tick(int work = 1) {
    credit_ -= work;
    if (credit_ <= 0) check();
  }

  void check() {
    work_ = work();
    credit_ = kWorkPerCheck;
    const auto now = Clock::now();
    if (now >= deadline_) throw Stopped{};
    if (now >= next_poll_ && poll_) {
      poll_();
      next_poll_ = after(kPollSeconds);
    }
    if (work_ >= next_report_ && on_work_) {
      next_report_ = work_ + kWorkPerReport;
      on_work_(work_);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double kPollSeconds = 0.02, kForeverSeconds = 1e9;
  static constexpr int kWorkPerCheck = 128;      // reading the clock costs about a thousandth of this
  static constexpr int kWorkPerReport = 20'000;  // `on_work` may wait some milliseconds for Python's GIL

  static Clock::time_point after(double seconds) {
    const std::chrono::duration<double> wait(std::min(seconds, kForeverSeconds));
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
  }

  Clock::time_point deadline_, next_poll_;
  std::function<void()> poll_;
  std::function<void(std::int64_t)> on_work_;
  std::int64_t work_ = 0, next_report_ = kWorkPerReport;
  int credit_ = kWorkPerCheck;
};

}  // namespace mintree
