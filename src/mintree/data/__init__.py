"""The Dataset, and its ranks."""

from mintree._moved import keep_old_paths

keep_old_paths(__name__)
