"""Loads the C++ kernels, in the fastest build that this processor can run.

A kernel's stub `_NAME.pyi` describes its module as the protocol `Module`, which an overload here returns.
"""

import os
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, overload

from mintree.search.native._cpu import has_avx2

if TYPE_CHECKING:
    from mintree.search.native import (
        _alternatives,
        _bitsets,
        _boxes,
        _cores,
        _ensembles,
        _local,
        _squares,
        _witness,
    )

TOO_DEEP = "the search went too deep for its thread's stack"  # what a kernel's RecursionError says


@overload
def kernel(name: Literal["cores"]) -> "_cores.Module": ...
@overload
def kernel(name: Literal["boxes"]) -> "_boxes.Module": ...
@overload
def kernel(name: Literal["ensembles"]) -> "_ensembles.Module": ...
@overload
def kernel(name: Literal["witness"]) -> "_witness.Module": ...
@overload
def kernel(name: Literal["bins", "bitsets"]) -> "_bitsets.Module": ...  # they have one interface
@overload
def kernel(name: Literal["squares"]) -> "_squares.Module": ...
@overload
def kernel(name: Literal["local"]) -> "_local.Module": ...
@overload
def kernel(name: Literal["alternatives"]) -> "_alternatives.Module": ...
@cache
def kernel(name: str) -> Any:
    """The extension module built from the folder `name`. MINTREE_PORTABLE=1 forbids AVX2."""
    portable = f"{__name__}._{name}"
    avx2 = f"{portable}_avx2"
    is_fast = not os.environ.get("MINTREE_PORTABLE") and has_avx2() and find_spec(avx2)
    return import_module(avx2 if is_fast else portable)
