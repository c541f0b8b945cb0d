// Ends a search at its deadline. It unwinds by exception, so a search cut short can never pass for a "no".
#pragma once

#include <algorithm>
#include <chrono>
#include <exception>
#include <functional>
#include <utility>

namespace mintree {

struct Stopped : std::exception {};

class Stop {
 public:
  // `poll` runs about every 20 ms, and may throw to end the search.
  explicit Stop(double seconds, std::function<void()> poll = {})
      : deadline_(after(seconds)), next_poll_(after(kPollSeconds)), poll_(std::move(poll)) {}

  // Cheap enough for every node. `work` is the cost since the last call, in microseconds or so.
  void tick(int work = 1) {
    credit_ -= work;
    if (credit_ <= 0) check();
  }

  void check() {
    credit_ = kWorkPerCheck;
    const auto now = Clock::now();
    if (now >= deadline_) throw Stopped{};
    if (now >= next_poll_ && poll_) {
      poll_();
      next_poll_ = after(kPollSeconds);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double kPollSeconds = 0.02, kForeverSeconds = 1e9;
  static constexpr int kWorkPerCheck = 128;

  static Clock::time_point after(double seconds) {
    const std::chrono::duration<double> wait(std::min(seconds, kForeverSeconds));
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
  }

  Clock::time_point deadline_, next_poll_;
  std::function<void()> poll_;
  int credit_ = kWorkPerCheck;
};

}  // namespace mintree
