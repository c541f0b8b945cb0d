"""The fewest errors for each size of tree: the points, their cross-validation and their plot."""
