// Tells Python which build of the kernels this processor can run.
#include <nanobind/nanobind.h>

NB_MODULE(_cpu, module) {
  module.def("has_avx2", []() -> bool {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
  });
}
