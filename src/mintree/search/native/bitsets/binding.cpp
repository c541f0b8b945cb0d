#include "driver/binding.hpp"

#include "bitsets/kernel.hpp"

MINTREE_KERNEL(module) { mintree::bind_engine<mintree::bitsets::Kernel>(module); }
