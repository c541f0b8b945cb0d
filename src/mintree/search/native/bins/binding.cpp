#include "driver/binding.hpp"

#include "bins/kernel.hpp"
#include "bins/lane_width.hpp"

MINTREE_KERNEL(module) { mintree::bind_engine<mintree::bins::Kernel<mintree::bins::AnyDepthTwo>>(module); }
