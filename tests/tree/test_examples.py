"""The examples in the docstrings of trees, ensembles and certificates give the output that they show."""

import doctest
import inspect
import pickle
import subprocess
import sys

import pytest

import mintree
from mintree.certificate import verify


def run_example(documented, names):
    example = doctest.DocTestParser().get_doctest(documented.__doc__, names, documented.__name__, None, None)
    failed, attempted = doctest.DocTestRunner().run(example, clear_globs=False)
    assert attempted and not failed, documented.__qualname__
    return example.globs


@pytest.mark.parametrize("public", [mintree.Tree, mintree.Ensemble, verify])
def test_each_public_method_has_a_working_example(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_example(public, {"mintree": mintree, "verify": verify})  # a method may use its class's names
    for name, method in inspect.getmembers(public, inspect.isfunction):
        if not name.startswith("_"):
            run_example(method, names)


def test_a_pickled_tree_predicts_where_nothing_else_was_imported():
    tree = mintree.solve([[1], [4]], ["go", "wait"]).tree
    script = "import pickle, sys; print(*pickle.load(sys.stdin.buffer).predict([[9]]))"
    assert subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(tree)) == b"wait\n"
