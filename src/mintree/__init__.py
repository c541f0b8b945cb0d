"""Provably optimal decision trees. The public names are in __init__.pyi, and each loads on first use."""

from importlib import import_module as _import_module

from lazy_loader import attach_stub as _attach_stub

_load, __dir__, __all__ = _attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    return _import_module("importlib.metadata").version(__name__) if name == "__version__" else _load(name)
