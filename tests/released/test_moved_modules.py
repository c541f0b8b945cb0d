"""Pickles name modules that have since moved."""

import pickle
import subprocess
import sys

import pytest

from mintree.migrations import _MOVED


@pytest.mark.parametrize("module", _MOVED)
def test_each_old_name_unpickles(module):
    for name in _MOVED[module][1].split():
        assert pickle.loads(f"c{module}\n{name}\n.".encode()).__name__ == name


def test_an_exact_cover_of_release_0_2_0_opens_in_a_new_process():
    stored = (
        b"ccopy_reg\n_reconstructor\n(cmintree.benchmarks.exact_cover\nExactCover\nc__builtin__\nobject\nNtR"
        b"(dVsize\nI2\nsVtriples\n((I0\nI1\nI4\nt(I2\nI3\nI5\nttsb."
    )
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).data.values.shape)"
    assert subprocess.check_output([sys.executable, "-c", script], input=stored).strip() == b"(7, 2)"
