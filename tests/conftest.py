import signal

import pytest
from hypothesis import settings

from mintree.benchmarks.download import data_folders

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell ignores Ctrl-C for its background jobs, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def pmlb_folder():
    """The folder of the benchmark's files. Tests that use it skip without one."""
    if not (folders := data_folders()):
        pytest.skip("needs the benchmark's files: set MINTREE_DATA to their folder")
    return folders[0]
