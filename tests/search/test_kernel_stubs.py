"""mypy trusts the stubs, so they must list what the kernels really have."""

import ast
from importlib.resources import files

import pytest

from mintree.search import native

STUBS = {
    path.name[1:-4]: path.read_text()
    for path in files(native).iterdir()
    if path.name.endswith(".pyi") and path.name != "_cpu.pyi"
}


def public(names):
    return {name for name in names if not name.startswith("_")}


def declared(stub_class):
    return public(
        node.name if isinstance(node, ast.FunctionDef) else node.target.id
        for node in stub_class.body
        if isinstance(node, ast.FunctionDef | ast.AnnAssign)
    )


@pytest.mark.parametrize("name", sorted({"cores", "witness", *STUBS}))
def test_a_stub_has_the_names_of_its_kernel(name):
    built = native.kernel(name)
    classes = {node.name: node for node in ast.parse(STUBS[name]).body if isinstance(node, ast.ClassDef)}
    assert declared(classes.pop("Module")) | classes.keys() == public(dir(built))
    for title, stub_class in classes.items():
        inherited = [
            public(dir(getattr(native.kernel(base.value.id[1:]), base.attr))) for base in stub_class.bases
        ]
        assert declared(stub_class).union(*inherited) == public(dir(getattr(built, title)))
