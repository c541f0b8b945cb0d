// Helpers for the kernels' Python bindings: they convert arrays, watch for Ctrl-C, and translate exceptions.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <exception>
#include <functional>

#include "common/stop.hpp"
#include "common/table.hpp"
#include "common/too_deep.hpp"

// NB_MODULE pastes its argument, so the name that the build defines needs one more expansion.
#define MINTREE_EXPANDED_MODULE(name, module) NB_MODULE(name, module)
// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind chooses the signature
#define MINTREE_KERNEL(module) MINTREE_EXPANDED_MODULE(MINTREE_MODULE, module)

namespace mintree {

namespace nb = nanobind;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using Matrix = nb::ndarray<const std::int32_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Vector = nb::ndarray<const std::int32_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline Table to_table(const Matrix& ranks, const Vector& labels) {
  Table table{.rows = static_cast<int>(ranks.shape(0)),
              .columns = static_cast<int>(ranks.shape(1)),
              .ranks = {ranks.data(), ranks.data() + ranks.size()},
              .labels = {labels.data(), labels.data() + labels.size()}};
  for (const int label : table.labels) table.classes = std::max(table.classes, label + 1);
  return table;
}

// For a search that runs without the GIL: stops after `seconds`, on Ctrl-C, or when Python is exiting.
inline Stop interruptible(double seconds, std::function<void(std::int64_t)> on_work = {}) {
  const auto poll = [] {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    nb::module_::import_("mintree.search.exits").attr("check_exit")();
  };
  return Stop(seconds, poll, std::move(on_work));
}

inline void translate_stops() {
  nb::set_leak_warnings(false);  // a thread that outlives Python's exit keeps its objects
  nb::register_exception_translator([](const std::exception_ptr& error, void*) {
    try {
      std::rethrow_exception(error);
    } catch (const Stopped&) {
      PyErr_SetNone(PyExc_TimeoutError);
    } catch (const TooDeep&) {
      PyErr_SetString(PyExc_RecursionError, "the search went too deep for its thread's stack");
    }
  });
}

}  // namespace mintree
