from pathlib import Path

import pytest
from made_up_records import MACHINE, record

from mintree import analysis
from mintree.analysis.runs.line_styles import BUILT_IN_LOOKS, assign_looks
from mintree.errors import InputError
from mintree.paper_style import look_of


def test_a_copied_run_counts_once(load):
    runs = load([record(), record("b")], [record()])
    assert list(runs["label"]) == ["a", "b"]
    assert analysis.caveats(runs) == []


def test_a_run_copied_under_another_label_is_one_run_with_two_names(load):
    final = record("witness") | {"label": "final"}
    runs = load([final], [record("witness")])
    assert (len(runs), runs["run"].nunique()) == (2, 1)
    assert "witness = final (1)" in analysis.caveats(runs)[0]


@pytest.mark.parametrize(
    ("change", "labels"),
    [
        ({"limit": 60}, ["a (10 s, 4096 MB)", "a (60 s, 4096 MB)"]),
        ({"settings": {"option": "x"}}, ["a (a:option=)", "a (a:option=x)"]),
        ({"solver_name": "b"}, ["a (a)", "a (b)"]),
        ({"goal": {"certify": True}}, ["a (certified)", "a (uncertified)"]),
        ({"machine": MACHINE | {"cpu": "Other"}}, ["a (machine 1)", "a (machine 2)"]),
        ({"measured_elsewhere": "Table 2"}, ["a", "a (measured elsewhere)"]),
        ({"versions": {"mintree": "0.2.0"}}, ["a (versions 1)", "a (versions 2)"]),
    ],
)
def test_unlike_runs_under_one_label_are_never_averaged(load, change, labels):
    runs = load([record()], [record(seconds=2.0, **change)])
    assert list(analysis.summary(runs)["solver"]) == labels
    assert any("were split: a" in caveat for caveat in analysis.caveats(runs))


def test_an_option_that_an_older_record_lacks_is_at_its_default(load):
    newer = record(instance="y", settings={"option": "", "later": True})
    assert load([record(), newer])["label"].nunique() == 1
    assert load([record(), newer | {"solver": "a:later=on"}])["label"].nunique() == 2


def test_a_goal_field_and_an_objective_of_a_later_day_are_reported_from_the_record(load):
    wording = {"title": "Fewest leaves", "quantity": "leaves", "is_whole": True, "breaks_ties_by_size": False}
    runs = load([record(goal={"objective": "not.installed.Leaves", "max_width": 2}, wording=wording)])
    assert runs["goal"].item() == "objective not.installed.Leaves, max-width 2"
    assert analysis.plot_time_against_optimum(runs).axes[0].get_xlabel() == "Fewest leaves"


def test_an_edited_solver_is_another_but_a_seed_is_a_repetition(load):
    edited = load([record(source_sha256="a"), record(instance="y", source_sha256="b")])
    assert edited["label"].tolist() == ["a (source 1)", "a (source 2)"]
    seeded = load([record(seed=seed, settings={"seed": seed}) for seed in (1, 2)])
    assert seeded["label"].tolist() == ["a", "a"]


def test_a_solvers_own_counters_are_columns(load):
    runs = load([record(stats={"prunes": 7, "size": 9, "note": "text"}), record("b")]).fillna({"prunes": -1})
    assert (runs["prunes"].tolist(), runs["stats_size"][0], runs["size"][0]) == ([7, -1], 9, 3)


def test_numbers_in_names_sort_by_value(load):
    names = ["glass/5/0", "glass/20/0", "glass2/5/0", "noise0.25", "noise0.5"]
    assert load([record(instance=name) for name in reversed(names)])["instance"].tolist() == names


def test_a_study_spread_over_machines_keeps_its_label_and_says_so(load):
    runs = load([record(), record(instance="y", machine={})])
    assert list(runs["label"].unique()) == ["a"]
    assert analysis.caveats(runs) == [
        "Unequal machines: Test CPU, 2 cores, 8 GB, Linux for a; unknown for a."
    ]


def test_different_data_under_one_name_are_not_compared(load):
    runs = load([record(optimum=3)], [record("b", optimum=5, data={"sha256": "f" * 64})])
    assert analysis.disagreements(runs) == []
    assert analysis.pairwise(runs)["instances"].tolist() == [0]
    assert sorted(analysis.bounds(runs)["upper"]) == [3, 5]


@pytest.mark.parametrize("function", [analysis.summary, analysis.bounds, analysis.plot_solved_over_time])
def test_different_goals_are_not_pooled(load, function):
    runs = load([record(optimum=3), record(optimum=5, goal={"max_depth": 3})])
    assert analysis.disagreements(runs) == []
    with pytest.raises(InputError, match="2 goals"):
        function(runs)


def test_spellings_of_one_goal_are_one_goal(load):
    runs = load([record(), record("b", goal={"max_errors": 0}), record("c", goal={"certify": True})])
    assert list(runs["goal"].unique()) == ["objective size"]


def test_looks_are_distinct_and_the_usual_solvers_keep_theirs(load):
    labels = ["mine", "final", "witness", "janota", "ascending"]
    looks = load([record(label) for label in labels]).set_index("label")["look"]
    assert looks.is_unique
    assert looks["janota"] == load([record("janota")])["look"].item()


def test_merging_reports_changes_no_look():
    studies = (["basic", "imp1", "final"], ["cores", "witness", "narodytska", "janota", "cart"], ["contree"])
    for parts in (studies, (["mine"], ["theirs"], ["cores"])):
        apart = {label: look for part in parts for label, look in looks_of(*part).items()}
        assert looks_of(*apart) == apart


def test_a_split_label_keeps_its_look_for_its_first_part(load):
    looks = load([record("janota", limit=limit) for limit in (10, 60)])["look"]
    assert looks[0] == looks_of("janota")["janota"] != looks[1]


def test_a_look_does_not_depend_on_the_other_labels_however_many():
    labels = [*BUILT_IN_LOOKS, *(f"mine{number}" for number in range(12))]
    together = looks_of(*labels)
    assert together == {label: looks_of(label)[label] for label in labels}
    assert len({str(look_of(number)) for number in together.values()}) == len(labels)


def test_a_users_solver_never_has_the_colour_of_a_built_in_one():
    built_in = {look_of(number)["color"] for number in looks_of(*BUILT_IN_LOOKS).values()}
    own = looks_of(*(f"mine{number}" for number in range(100)))
    assert len(set(own.values())) == 100
    assert not built_in & {look_of(number)["color"] for number in own.values()}


def test_in_the_head_to_head_only_forms_of_one_method_share_a_colour():
    looks = analysis.load_runs(Path(__file__).parents[2] / "results/head-to-head").drop_duplicates("label")
    drawn = looks["look"].map(look_of)
    assert drawn.str["marker"].is_unique
    assert (looks.groupby(drawn.str["color"])["solver_name"].nunique() == 1).all()


def looks_of(*labels):
    return assign_looks({label: label for label in labels})


def test_runs_name_their_node_and_two_versions_of_a_program_are_two_solvers(load):
    runs = load([record(node="n1", program_version="1.0"), record(seconds=2.0, program_version="2.0")])
    assert runs[["label", "node", "versions"]].to_numpy().tolist() == [
        ["a (versions 1)", "n1", "mintree 0.1.0, program 1.0"],
        ["a (versions 2)", "", "mintree 0.1.0, program 2.0"],
    ]


@pytest.mark.filterwarnings("error")
def test_many_counters_bring_no_warning(load):
    runs = load([record(stats={f"counter{number}": number for number in range(150)})])
    assert runs.assign(twice=2 * runs["counter149"])["twice"].item() == 298
