// Thrown before a search would overrun its thread's stack. Python sees a RecursionError.
#pragma once

#include <exception>

namespace mintree {

struct TooDeep : std::exception {};

}  // namespace mintree
