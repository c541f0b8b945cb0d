#include "cpu.hpp"

#include <nanobind/nanobind.h>

NB_MODULE(_cpu, module) { module.def("has_avx2", mintree::has_avx2); }
