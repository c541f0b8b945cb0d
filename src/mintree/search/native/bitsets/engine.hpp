// The cheapest tree on a table with few cuts. It keeps what it learns from question to question.
#pragma once

#include <deque>
#include <exception>

#include "bitsets/worker.hpp"
#include "common/crew.hpp"

namespace mintree::bitsets {

class Engine {
 public:
  Engine(const Problem& problem, const Settings& settings) : shared_(problem, settings) {
    for (int thread = 0; thread < shared_.threads; ++thread)
      workers_.emplace_back(shared_, shared_.bytes / 3 / shared_.threads);
  }
  Engine(const Engine&) = delete;  // the workers refer to what they share

  void minimise(const Question& question, Stop& stop) {
    if (shared_.data.question_bytes() > std::min(shared_.bytes / 16, kMostQuestionBytes)) {
      shared_.cache.clear();
      shared_.data.forget_questions();
    }
    const Box box = shared_.data.pose(question.rows);
    News news(question);
    try {
      if (!answer_alone(box, news, stop)) answer_together(box, news, stop);
    } catch (const Answered&) {
      news.relay();
    }
  }

  Tally counters() const {
    Tally tally;
    for (const Worker& worker : workers_) {
      const Counters& counted = worker.counters();
      tally["nodes"] += counted.nodes;
      tally["depth_two"] += counted.depth_two;
      tally["similarity_bound"] += counted.similarity_bound;
      tally["cousin_bound"] += counted.cousin_bound;
      tally["error_cache"] += counted.error_cache;
    }
    return tally;
  }

 private:
  static constexpr std::size_t kMostQuestionBytes = 1 << 24;
  static constexpr int kSoloNodes = 300;  // a question that needs no more is not worth starting threads

  bool answer_alone(const Box& box, News& news, Stop& stop) {
    struct Lengthy : std::exception {};
    Worker& worker = workers_[0];
    const std::int64_t end = worker.counters().nodes + kSoloNodes;
    try {
      worker.answer(box, news, stop, [&] {
        news.relay();
        if (shared_.threads > 1 && worker.counters().nodes > end) throw Lengthy{};
      });
    } catch (const Lengthy&) {
      return false;
    }
    return true;
  }

  void answer_together(const Box& box, News& news, Stop& stop) {
    const auto job = [&](int thread, Stop& own) { workers_[thread].answer(box, news, own, [] {}); };
    Crew::run(shared_.threads, stop, job, [&] { news.relay(); });
  }

  Shared shared_;
  std::deque<Worker> workers_;
};

}  // namespace mintree::bitsets
