import pytest

from mintree import Goal, InputError, Problem, get_solver
from mintree.benchmarks import text_suites
from mintree.benchmarks.facts import read_facts
from mintree.benchmarks.sources import load
from mintree.benchmarks.suites import get_suite


@pytest.fixture
def solve(pmlb_folder):
    def solved(suite, name, **goal):
        try:
            data = text_suites.whole_set(suite, name)
        except InputError as error:
            if "No such file" not in str(error):
                raise
            pytest.skip(f"needs the files of {suite} under MINTREE_DATA")
        result = get_solver().solve(Problem(data, Goal(**goal)))
        assert result.status == "optimal"
        return result.objective

    return solved


def test_each_suite_has_published_results_for_all_its_sets():
    sizes = {suite: len(get_suite(suite, {}).datasets) for suite in text_suites.FILES}
    assert sizes == {
        "continuous": 16,
        "cp4im": 23,
        "sparse": 22,
        "openml": 59,
        "sparse-numeric": 10,
        "regression": 13,
        "rashomon": 24,
    }
    for suite in ("cp4im", "sparse", "openml"):
        assert {row["name"] for row in read_facts(f"{suite}_results.csv")} == set(text_suites.FILES[suite])
    assert get_suite("sparse", {}).goals["zoo"] == {"objective": "sparse", "lambda": 0.001}


@pytest.mark.parametrize("name", ["iris", "tic-tac-toe"])
def test_a_table_with_words_is_read_as_csv(name, solve):
    errors = {"iris": 50, "tic-tac-toe": 288}[name]
    assert solve("sparse-numeric", name, objective="errors", max_depth=1) == errors


@pytest.mark.parametrize(
    ("name", "bound", "trees"),
    [("anneal", 154, 90_821), ("tic-tac-toe", 210, 158_576), ("haberman", 86, 54_148_869)],
)
def test_the_near_optimal_trees_are_as_many_as_sortd_and_praxis_count(solve, name, bound, trees):
    goal = {"objective": "sparse", "lambda_": text_suites.goals("rashomon")[name]["lambda"], "max_depth": 4}
    optimum, data = solve("rashomon", name, **goal), text_suites.whole_set("rashomon", name)
    share = bound / (optimum + goal["lambda_"]) / len(data) - 1
    counter = get_solver(f"mintree.solvers.rashomon.Alternatives:share={share}")
    assert counter.solve(Problem(data, Goal(**goal))).stats["trees"] == trees


def test_an_unknown_set_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="no set 'magik'; it has avila"):
        load("continuous:magik")


def test_cores_meets_the_published_optima_of_cp4im(solve):
    for row in read_facts("cp4im_results.csv"):
        if row["name"] in ("anneal", "hepatitis", "lymph", "tic-tac-toe", "vote"):
            errors = solve("cp4im", row["name"], objective="errors", max_depth=int(row["depth"]))
            assert errors == int(row["errors"]), row


@pytest.mark.parametrize(("name", "errors"), [("bank", 19), ("wilt", 18)])
def test_cores_meets_contree_at_depth_three(solve, name, errors):
    assert solve("continuous", name, objective="errors", max_depth=3) == errors


@pytest.mark.parametrize("name", ["monk1", "monk1-l"])
def test_cores_meets_the_published_optima_of_sparse(solve, name):
    published = next(row for row in read_facts("sparse_results.csv") if row["name"] == name)
    value = solve("sparse", name, objective="sparse", lambda_=text_suites.goals("sparse")[name]["lambda"])
    assert 1 - value == pytest.approx(float(published["objective"]))


def test_cores_meets_a_published_size_of_openml(solve):
    published = read_facts("openml_results.csv")[0]
    assert solve("openml", published["name"]) == int(published["cuts"])
