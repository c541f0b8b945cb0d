"""The choice of a tree's size: the fewest errors for each, their scores on held-out rows, and the rule."""
