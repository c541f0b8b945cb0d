#include "bins/engine.hpp"
#include "common/minimiser.hpp"

MINTREE_KERNEL(module) { mintree::bind_minimiser<mintree::bins::Engine>(module); }
