"""One adapter for each solver."""

from mintree.migrations import keep_old_paths

keep_old_paths(__name__)
