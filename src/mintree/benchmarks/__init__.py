"""The benchmark suites: their data sets, downloads and samples."""

from mintree.migrations import keep_old_paths

keep_old_paths(__name__)
