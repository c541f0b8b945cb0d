"""Solvers by name, and their options."""

import sys

import pytest

from mintree import Goal, InputError, Library, Option, Solver, get_solver
from mintree.solving import registry

PLUGIN = '''
from mintree import Option, Solver

class Tunable(Solver):
    """A solver from another package."""

    options = (
        Option("preset", "fast", "a group of settings", ("plain", "fast")),
        Option("cache", True, "remember answers"),
        Option("width", 4, "how many to keep", least=1),
    )
    presets = {"plain": {"cache": False}, "fast": {}}

    def search(self, run):
        run.prove(1)
'''
TUNABLE = "registry_plugin.Tunable"


@pytest.fixture(autouse=True)
def installed_plugin(tmp_path, monkeypatch):
    (tmp_path / "registry_plugin.py").write_text(PLUGIN)
    metadata = tmp_path / "registry_plugin-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: registry-plugin\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(
        "[mintree.solvers]\ntunable = registry_plugin:Tunable\ncart = registry_plugin:Tunable\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("registry_plugin", None)


@pytest.mark.parametrize("name", registry.BUILT_IN)
def test_each_built_in_solver_knows_its_name(name):
    assert get_solver(name).spec == name


def test_an_entry_point_and_a_dotted_name_find_the_same_class():
    assert "tunable" in registry.names()
    assert type(get_solver("tunable")) is type(get_solver(TUNABLE))


def test_a_plugin_cannot_replace_a_built_in_solver():
    assert type(get_solver("cart")).__name__ == "CartSolver"


def test_options_override_a_preset_in_any_order():
    assert get_solver("tunable:preset=plain").settings == {"cache": False, "width": 4}
    assert get_solver("tunable:cache=on,preset=plain").settings == get_solver("tunable").settings


def test_a_spec_is_spelt_so_that_it_can_be_read_back():
    solver = get_solver(f" {TUNABLE} : cache = False , width=07 ,")
    assert solver.spec == f"{TUNABLE}:cache=off,width=7"
    assert get_solver(solver.spec).settings == solver.settings


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("", "unknown solver"),
        ("nonesuch", "unknown solver 'nonesuch'; use cores, .*tunable"),
        (".relative.Name", "unknown solver"),
        ("no_such_module.Name", "cannot load"),
        ("registry_plugin.Missing", "cannot load"),
        ("pathlib.Path", "not a subclass"),
        ("mintree.DecisionSolver", "decider"),
        ("tunable:depth=3", "no option 'depth'; it has preset, cache, width"),
        ("tunable:self=3", "no option 'self'"),
        ("tunable:cache", "key=value"),
        ("tunable:cache=on,cache=off", "twice"),
        ("tunable:cache=maybe", "on or off"),
        ("tunable:width=0", "whole number from 1"),
        ("tunable:width=1.5", "whole number from 1"),
        ("tunable:preset=best", "plain, fast"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        get_solver(spec)


def test_a_word_without_choices_is_anything_but_empty():
    backend = Option("backend", "glucose", "the SAT solver")
    assert backend.parse("cadical") == "cadical"
    with pytest.raises(InputError, match="a name"):
        backend.parse("")


def test_a_refusal_names_the_solvers_that_can():
    with pytest.raises(InputError, match=r"cart does not support .*max-size 3.*solvers that do: cores"):
        get_solver("cart").prepare(Goal(objective="depth", max_size=3))


def test_a_missing_library_says_what_to_install():
    class Needy(Solver):
        libraries = (Library("no_such_library.part", "no-such-library"),)

        def search(self, run):
            pytest.fail("searched")

    with pytest.raises(InputError, match="pip install no-such-library"):
        Needy().prepare(Goal())


def test_a_module_in_the_current_folder_is_found(tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    (folder / "nearby_plugin.py").write_text(PLUGIN)
    (folder / "broken_plugin.py").write_text("def (")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    assert get_solver("nearby_plugin.Tunable").settings["width"] == 4
    with pytest.raises(InputError, match=r"broken_plugin\.py, line 1"):
        get_solver("broken_plugin.Tunable")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\n1 / 0", r"ZeroDivisionError: division by zero \(failing_plugin\.py, line 2\)$"),
        ("import json\njson.loads('')", r"JSONDecodeError: .* \(failing_plugin\.py, line 2\)$"),
        ("raise SystemExit", r"SystemExit \(failing_plugin\.py, line 1\)$"),
        (
            f"{PLUGIN}    def __init__(self): raise KeyError(7)",
            r"KeyError: 7 \(failing_plugin\.py, line 16\)$",
        ),
    ],
)
def test_a_solver_that_fails_to_load_gives_the_cause_and_its_line(source, cause, tmp_path):
    (tmp_path / "failing_plugin.py").write_text(source)
    with pytest.raises(InputError, match=f"^cannot load the solver 'failing_plugin.Tunable': {cause}"):
        get_solver("failing_plugin.Tunable")
    sys.modules.pop("failing_plugin", None)


def test_a_broken_library_is_one_message(tmp_path):
    (tmp_path / "broken_library.py").write_text("raise OSError('no licence')")
    solver = get_solver("tunable")
    solver.libraries = (Library("broken_library", "broken-library"),)
    with pytest.raises(InputError, match=r"OSError: no licence \(broken_library\.py, line 1\)"):
        solver.load()
