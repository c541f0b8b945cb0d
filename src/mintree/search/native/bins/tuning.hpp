// Numbers that were chosen by measuring. They change the time, never the optimum.
#pragma once

namespace mintree::bins {

// The share of a cut's distance from the bar that the bound of one side may give up (see Aim): for a stump,
// for depth 2, for more, and for the side that is solved first, when the distance is only a guess.
inline constexpr double kStumpShare = 0.2, kShallowShare = 0.2, kDeepShare = 0.2, kFirstShare = 0.1;

// A column's bins grow with the root of its changes of class, and shrink with a power of the classes.
inline constexpr double kClassPower = 0.5;
inline constexpr int kChangeMass = 20;  // a change of class counts as this many rows

}  // namespace mintree::bins
