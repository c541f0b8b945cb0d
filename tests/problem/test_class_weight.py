import pytest
from sklearn.utils.class_weight import compute_sample_weight

from mintree import Dataset, Goal, InputError, Problem, Solver
from mintree.solving.solver import accepts


def weights_of(classes, class_weight, weights=None):
    data = Dataset.from_arrays([[row] for row in range(len(classes))], classes, weights=weights)
    return Problem(data, Goal(class_weight=class_weight)).searched.weights.tolist()


@pytest.mark.parametrize(
    ("classes", "class_weight", "weights"),
    [
        ([0, 1, 2], "1=5, 0 = 0.5", [0.5, 5, 1]),
        ([0.0, 1.0], "1=5", [1, 5]),
        ([False, True], {True: 3}, [1, 3]),
        (["<=50K", "a,b", "5%"], {"<=50K": 2, "a,b": 3, "5%": 4}, [2, 3, 4]),
        (["01", "1"], "01=2", [2, 1]),
    ],
)
def test_named_classes(classes, class_weight, weights):
    assert weights_of(classes, class_weight) == weights


def test_balanced_is_scikit_learns_and_multiplies_the_rows_weights():
    classes = [0, 0, 0, 1, 2, 2]
    assert weights_of(classes, "Balanced") == pytest.approx(compute_sample_weight("balanced", classes))
    assert weights_of([0, 0, 1], "balanced", [1, 5, 2]) == pytest.approx([2 / 3, 10 / 3, 4])


@pytest.mark.parametrize(
    ("class_weight", "cause"),
    [
        ("equal", "is balanced, or pairs"),
        ("1=-1", "the weight in '1=-1'"),
        ("1=nan", "finite"),
        ("2=1", "no class '2'; it has 0, 1"),
        ("1=2,1.0=3", "twice"),
        ("0=0,1=0", "every row"),
    ],
)
def test_a_bad_one_names_its_cause(class_weight, cause):
    with pytest.raises(InputError, match=cause):
        weights_of([0, 1], class_weight)


@pytest.mark.parametrize("need", [{"weighted": True}, {"class_weight": "balanced"}, {"min_leaf": 2}])
def test_an_older_solver_is_refused_a_newer_need(need):
    class Eager(Solver):
        @classmethod
        def supports(cls, goal):
            return True

    assert accepts(Eager, Goal(min_leaf=1))
    assert not accepts(Eager, Goal(**need))
    assert not accepts(Eager, Goal(objective="sparse", lambda_=0.1))
