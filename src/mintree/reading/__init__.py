"""A file or a frame in, a Dataset out, by a line of steps. Each is done once, and calls no earlier one.

bytes (`content`) -> `text` -> `cells` -> typed `columns` -> `dataset`. The sources in `typed` join at the
columns. `files` and `frames` run the line; `table` and `column` are what its steps share.
No step guesses: where a table could mean two things, it raises a Doubt, and `doubts` collects these.
"""
