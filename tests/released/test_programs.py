"""Programs written for a release keep working. Its surface.json lists what it offered."""

import inspect
import json
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest
from released.own_solvers import ClaimingHalving, Halving, Stump

import mintree
from mintree.cli import main
from mintree.solving import registry
from mintree.testing import CHECKS, check

SURFACES = [
    json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("files/**/surface.json"))
]
CHANGELOG = (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
REMOVED = {"--old-kinds", "pair_packing", "parts_bound"}
UNDOCUMENTED = {"merged", "involves_depth", "price_of_depth", "aim", "sought", "standing", "levels"}
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def offered(part):
    return [
        item
        for item in dict.fromkeys(x for one in SURFACES for x in one[part].items())
        if item[0].rpartition(".")[2] not in REMOVED | UNDOCUMENTED
    ]


def test_what_was_removed_has_an_upgrade_step():
    assert [name for name in REMOVED if name not in CHANGELOG] == []


@pytest.mark.parametrize(("name", "parameters"), offered("python"))
def test_each_name_takes_its_old_arguments(name, parameters):
    thing = pkgutil.resolve_name(name)
    if parameters is not None:
        signature = inspect.signature(thing)
        ordered, named = (
            [x for x in part.split() if x not in UNDOCUMENTED] for part in parameters.split("*")
        )
        ordered = ["self"] * ("self" in signature.parameters) + ordered
        assert list(signature.parameters)[: len(ordered)] == ordered
        signature.bind(*ordered, **dict.fromkeys(named))


@pytest.mark.parametrize(("command", "flags"), offered("flags"))
def test_each_command_knows_its_old_flags(command, flags):
    words = [word for flag in flags.split() if flag not in REMOVED for word in (flag, "1")]
    assert main([command, *words, "--help"]) == 0
    assert main([command, *words, "--nonesuch", "--help"]) == 2


@pytest.mark.parametrize(("solver", "settings"), offered("options"))
def test_each_solver_takes_its_old_options(solver, settings):
    built = registry.solver_class(solver)
    for setting in settings.split():
        name, value = setting.split("=")
        if name in REMOVED:
            continue
        assert name == "preset" or str(built(**{name: value}).settings[name]) == value
        assert mintree.get_solver(f"{solver}:{setting}").name == solver


def test_the_generators_are_where_the_manual_said():
    script = """
import mintree.data.generators
from mintree.data.exact_cover import exact_cover
print(*mintree.data.generators.hidden_tree(12, 2, 3, 0, classes=3, noise=0.1).labels)
print(exact_cover(size=2, triples=4, seed=0).planted)
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert lines == ["0 0 2 1 1 0 0 0 2 1 1 2", "((2, 3, 5), (0, 1, 4))"]


@pytest.mark.parametrize("strategy", ["ascending", "descending", "binary"])
def test_the_manuals_solver(strategy):
    solver = f"released.own_solvers.ClaimingHalving:strategy={strategy}"
    result = mintree.solve(*XOR, solver=solver, objective="depth")
    assert (result.status, result.depth, result.size) == ("optimal", 2, 3)
    assert result.stats["nodes"] > 0
    with pytest.raises(mintree.InputError, match="does not support"):
        mintree.solve(*XOR, solver=ClaimingHalving(), max_errors=1)


def test_the_conformance_suite_keeps_its_checks():
    old = {"exhaustive", "strategies", "cases", "refusals", "time_limit", "memory_limit", "ctrl_c"}
    assert old <= set(CHECKS)
    check("released.own_solvers.ClaimingHalving", "cases", "refusals")


def test_an_isolated_solver_reports_in_every_way():
    seen, settings = [], {"solver": Stump(column=1), "max_size": 1, "time_limit": 30}
    found = mintree.solve(XOR[0], [1, 0, 1, 0], on_progress=seen.append, **settings)
    assert (found.status, found.size, found.message) == ("optimal", 1, "class 1 goes left")
    assert found.stats == {"rows": 4, "seconds_given": 30, "stumps": 2}
    assert [(result.lower_bound, result.size) for result in seen] == [(1, None), (1, 1)]
    refuted = mintree.solve(*XOR, **settings)
    assert (refuted.status, refuted.message, refuted.stats["stumps"]) == ("infeasible", "no stump fits", 2)


def test_a_solver_that_claims_only_through_supports_is_told_what_it_lacks():
    assert mintree.solve(*XOR, solver=Halving()).objective == 3
    with pytest.raises(mintree.InputError, match=r"its `handles` is \('size', 'max_size'\)"):
        mintree.solve(*XOR, solver=Halving(), objective="depth")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"handles": lambda self, goal: True}, "handles must be a tuple"),
        ({"handles": "errors"}, "handles must be a tuple"),
        ({"solve": lambda self, *arguments: None}, "override search"),
    ],
)
def test_a_solver_that_redefines_the_interface_is_an_error(members, message):
    with pytest.raises(mintree.InputError, match=message):
        type("Mine", (Halving,), members)


@pytest.mark.parametrize("solver", [Halving, ClaimingHalving])
@pytest.mark.parametrize(
    "need",
    [
        {"sample_weight": [1, 2, 3, 4]},
        {"class_weight": "balanced"},
        {"min_leaf": 2},
        {"objective": "sparse", "lambda_": 0.1},
    ],
    ids=str,
)
def test_a_solver_is_refused_what_its_release_did_not_have(solver, need):
    with pytest.raises(mintree.InputError, match="does not support"):
        mintree.solve(*XOR, solver=solver(), **need)
