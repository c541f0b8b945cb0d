"""Loads the C++ kernels, in the fastest build that this processor can run."""

import os
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


@cache
def kernel(name: str) -> ModuleType:
    """The extension module built from the folder `name`. MINTREE_PORTABLE=1 forbids AVX2."""
    portable = f"{__name__}._{name}"
    avx2 = f"{portable}_avx2"
    if (
        not os.environ.get("MINTREE_PORTABLE")
        and import_module("._cpu", __name__).has_avx2()
        and find_spec(avx2)
    ):
        return import_module(avx2)
    return import_module(portable)
