"""How files/ was made, from its tables and study.toml: by this script, under release 0.1.0 (commit 37c8312).

The files stand for what users have stored, so never make them again with later code.
"""

import inspect
import json
import os
import pickle
import re
import subprocess
import sys
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

import pandas as pd

import mintree
from mintree.cli.app import COMMANDS
from mintree.data.exact_cover import exact_cover
from mintree.solvers import registry


def run(command):
    return subprocess.check_output([sys.executable, "-m", "mintree", *command.split()])


def pickles():
    X = pd.read_csv("members.csv", parse_dates=["joined"])
    y = X.pop("outcome")
    goal = mintree.Goal(objective="regularized", lambda_=0.1, max_size=3)
    data = mintree.Dataset.from_arrays([[0, 0], [0, 1], [1, 0], [1, 1]], list("abba"), ["p", "q"])
    assert len(data.table) == 4  # the ranks are cached, and so pickled too
    witness = mintree.get_solver("witness:preset=imp3,strategy=binary")
    result = mintree.solve(X, y, missing="value", certify=True)
    return {
        "estimator": mintree.MinTreeClassifier(missing="value", time_limit=20).fit(X, y),
        "estimator_with_solver": mintree.MinTreeClassifier(solver=witness, missing="value").fit(X, y),
        "result": result,
        "problem": (mintree.Problem(data, goal), mintree.Limits(seconds=20, memory_mb=500, threads=2)),
        "solvers": {name: registry.solver_class(name)() for name in registry.names()},
        "exact_cover": exact_cover(size=2, triples=4, seed=0),
        "parts": (
            mintree.Budget(3, 2, 1),
            mintree.Option("width", 2, "how wide", least=1),
            mintree.Library("numpy", "numpy"),
            mintree.RankTree.cut(1, 0, mintree.RankTree.leaf(0), mintree.RankTree.leaf(1)),
            mintree.InputError("no rows"),
        ),
        "names": {name: getattr(mintree, name) for name in mintree.__all__},
    }


def parameters(function):
    """As in a signature: those after a star can only be given by name."""
    listed = inspect.signature(function).parameters.values()
    by_position = [p.name for p in listed if p.kind == p.POSITIONAL_OR_KEYWORD and p.name != "self"]
    return " ".join([*by_position, "*", *(p.name for p in listed if p.kind == p.KEYWORD_ONLY)])


def python_names():
    modules = ["mintree", "mintree.analysis", "mintree.testing"]
    offered = {module: import_module(module).__all__ for module in modules}
    offered["mintree.data.generators"] = ["hidden_tree"]
    offered["mintree.data.exact_cover"] = ["exact_cover", "ExactCover"]
    for module, names in offered.items():
        for name in names:
            thing = getattr(import_module(module), name)
            is_class = inspect.isclass(thing)
            has_signature = callable(thing) and not (is_class and issubclass(thing, BaseException))
            yield f"{module}:{name}", parameters(thing) if has_signature else None
            stored = {field.name for field in fields(thing)} if is_dataclass(thing) else set()
            for member in vars(thing) if is_class else ():
                if not member.startswith("_") and member not in stored:
                    value = getattr(thing, member)
                    is_method = inspect.isfunction(value) or inspect.ismethod(value)
                    yield f"{module}:{name}.{member}", parameters(value) if is_method else None


def surface():
    flags = {
        name: " ".join(re.findall(r"(?:^  | / )(--[a-z-]+)", run(f"{name} --help").decode(), re.MULTILINE))
        for name in COMMANDS
    }
    options = {
        name: " ".join(
            f"{option.name}={value}"
            for option in registry.solver_class(name).options
            for value in option.choices or [option.default]
        )
        for name in registry.names()
    }
    return {"python": dict(python_names()), "flags": flags, "options": options}


if __name__ == "__main__":
    os.chdir(Path(__file__).parent / "files")
    Path("iris.nested.json").write_bytes(run("solve iris --json --out iris.json --certificate iris.proof"))
    members = "solve members.csv --missing value --json --out members.json --certificate members.proof"
    Path("members.nested.json").write_bytes(run(members))
    run("bench study.toml --no-report --out study")
    for name, flags in {"times": "", "padded": "", "dates": "", "twins": "--categorical x"}.items():
        run(f"solve kinds/{name}.csv {flags} --certificate kinds/{name}.proof")
    run("bench --data kinds/times.csv --no-report --out kinds/study")
    for name, stored in pickles().items():
        Path(f"{name}.pickle").write_bytes(pickle.dumps(stored))
    Path("surface.json").write_text(json.dumps(surface(), indent=1) + "\n")
