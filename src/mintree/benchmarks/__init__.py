"""The benchmark suites: their data sets, downloads and samples."""

from mintree._moved import keep_old_paths

keep_old_paths(__name__)
