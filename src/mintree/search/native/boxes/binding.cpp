// The Python binding of the bound by pure boxes; solvers/cores/box_bound.py drives it.
#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "boxes/class_leaves.hpp"
#include "common/nearness.hpp"
#include "common/python.hpp"

namespace mintree::boxes {
namespace {

// No leaf serves two classes, so their bounds add up.
class BoxBound {
 public:
  explicit BoxBound(Table table) : table_(std::move(table)) {
    std::vector<std::vector<int>> rows(table_.classes);
    for (const int row : nearest_first(nearest_of_other_classes(table_)))
      rows[table_.labels[row]].push_back(row);
    for (const std::vector<int>& of_class : rows) {
      if (of_class.size() == 1) ++single_row_classes_;
      if (of_class.size() > 1) classes_.emplace_back(table_, of_class);
    }
  }
  BoxBound(const BoxBound&) = delete;  // its parts refer to each other

  // Searches for about `work` units of the core-guided search, and returns how many it took.
  std::int64_t advance(std::int64_t work, Stop& stop) {
    std::int64_t spent = 0;
    for (; !classes_.empty() && spent < kEffortPerWork * work; ++steps_) {
      ClassLeaves& next = *std::ranges::min_element(classes_, {}, &ClassLeaves::spent);
      spent -= next.spent();
      next.advance(stop);
      spent += next.spent();
    }
    return std::max(work, spent / kEffortPerWork);
  }

  int least_size() const {
    int leaves = single_row_classes_;
    for (const ClassLeaves& of_class : classes_) leaves += of_class.bound();
    return leaves - 1;
  }
  std::int64_t steps() const { return steps_; }

 private:
  static constexpr int kEffortPerWork = 12;  // so much Effort takes as long as a unit of exact work

  Table table_;
  std::deque<ClassLeaves> classes_;
  int single_row_classes_ = 0;
  std::int64_t steps_ = 0;
};

void bind(nb::module_& module) {
  nb::class_<BoxBound>(module, "BoxBound")
      .def("__init__",
           [](BoxBound* self, const Matrix& ranks, const Vector& labels) {
             const nb::gil_scoped_release released;
             new (self) BoxBound(to_table(ranks, labels));
           })
      .def(
          "advance",
          [](BoxBound& bound, std::int64_t work, double seconds) {
            Stop stop = interruptible(seconds);
            return bound.advance(work, stop);
          },
          WithoutGil())
      .def_prop_ro("least_size", &BoxBound::least_size)
      .def_prop_ro("steps", &BoxBound::steps);
}

}  // namespace
}  // namespace mintree::boxes

MINTREE_KERNEL(module) {
  mintree::translate_stops();
  mintree::boxes::bind(module);
}
