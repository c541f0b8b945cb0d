#include "driver/binding.hpp"

#include "bins/kernel.hpp"

MINTREE_KERNEL(module) { mintree::bind_engine<mintree::bins::Kernel>(module); }
