// An answer of the search, generalised so that it holds for other sets of rows too.
#pragma once

#include <cstdint>

#include "common/rows.hpp"

namespace mintree::cores {

using LemmaId = std::uint32_t;
inline constexpr LemmaId kNoLemma = ~LemmaId{0};  // not logged, or evident from the classes alone

// A root cut: the prefix up to `end` gets the small side of the budget's split number `split`.
struct Root {
  int direction = 0, end = 0, split = 0;
};

template <int Width>
struct Fact {
  bool fits = false;
  Rows<Width> rows;  // if it fits, all the rows that the tree gets right; if not, a core
  Root root;
  LemmaId lemma = kNoLemma;
};

}  // namespace mintree::cores
