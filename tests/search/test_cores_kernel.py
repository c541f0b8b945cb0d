"""The core-guided search against exhaustive search, under random switches, widths and threads."""

import gc
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from mintree.certificate import verify
from mintree.data.dataset import Dataset
from mintree.data.generators import hidden_tree
from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.search.cores import CoreSearch, Refutation
from mintree.search.native import kernel
from mintree.search.part import Part, distinct_rows
from mintree.solvers.cores import CoresSolver, perfect, scout
from mintree.solvers.cores.perfect import OPTIONS
from mintree.solving.run import Run
from mintree.testing.exhaustive import optimum, random_table, undominated
from mintree.tree.check import measure
from mintree.tree.rank_tree import RankTree
from mintree.tree.thresholds import place_thresholds
from tests.search.noisy_tables import noise

ALL_ON = {option.name: True for option in OPTIONS}
ENDLESS = 2**60


def random_switches(random):
    return {name: bool(random.random() < 0.7) for name in ALL_ON}


def solve(data, limits=Limits(), switches=ALL_ON, **goal):
    return CoresSolver(**switches).solve(Problem(data, Goal(**goal)), limits)


@pytest.mark.parametrize("block", range(6))
def test_each_budget_is_decided_as_exhaustive_search_does(block):
    """Asks the kernel itself, and in any order, since local search would hide a wrong 'no'."""
    groups = 0
    for seed in range(120 * block, 120 * block + 120):
        random = np.random.default_rng(seed)
        data = random_table(seed, rows=14, columns=4, values=5, classes=4)
        if data.table.class_count == 1:
            continue
        trees = undominated(data, perfect=True)
        search = CoreSearch(data.table, random_switches(random) | {"log_lemmas": False}, 1, 2**28)
        search.note_best_size(int(random.choice([0, 10, 1000])))  # a wrong size must cost no answer
        least = min(trees).size
        for size, depth in random.integers([max(0, least - 2), 0], [least + 3, 6], (8, 2)).tolist():
            answer = search.decide(size, depth, ENDLESS, 60)
            if any(tree.size <= size and tree.depth <= depth for tree in trees):
                found = measure(place_thresholds(answer, data), data)
                assert found.errors == 0 and found.size <= size and found.depth <= depth, seed
            else:
                assert isinstance(answer, Refutation), seed
        groups += search.counters["groups"]
    assert groups > 0


def least_size(data, rows):
    part = Dataset.from_arrays(data.values[rows], data.labels[rows])
    return optimum(part, Goal())[0] if len(set(data.labels[rows])) > 1 else 0


def test_a_limit_on_the_roots_sides_is_decided_as_exhaustive_search_does_and_spoils_no_other_answer():
    outcomes = set()
    for seed in range(120):
        random = np.random.default_rng(seed)
        data = random_table(seed, rows=13, columns=3, values=4, classes=3)
        if data.table.class_count == 1:
            continue
        cuts = [column <= value for column in data.values.T for value in np.unique(column)[:-1]]
        sides = {(least_size(data, left), least_size(data, ~left)) for left in cuts}
        least = 1 + min(map(sum, sides))
        search = CoreSearch(data.table, random_switches(random) | {"log_lemmas": True}, 1, 2**28)
        for size, side in random.integers([least - 1, 0], [least + 2, least], (6, 2)).tolist():
            answer = search.decide(size, size, ENDLESS, 60, side)
            if any(sum(pair) < size and max(pair) <= side for pair in sides):
                found = measure(place_thresholds(answer, data), data)
                assert found.errors == 0 and found.size <= min(size, 2 * side + 1), seed
            elif least > side:  # or else a whole tree fits one side
                assert answer == Refutation(lemmas=None), seed
            outcomes.add((type(answer), size >= least))
        assert search.decide(least, least, ENDLESS, 60).size == least, seed
    assert outcomes == {(RankTree, True), (Refutation, True), (Refutation, False)}


@pytest.mark.parametrize("goal", [{}, {"max_depth": 6}, {"max_size": 40}], ids=str)
@pytest.mark.parametrize("threads", [1, 2])
def test_the_scout_leaves_a_certificate_valid(goal, threads, monkeypatch):
    """A second thread may finish each budget before the scout's turn, and then the test tries again."""
    monkeypatch.setattr("mintree.solvers.cores.perfect._LEAST_SLICE", 100)
    data = noise(1, rows=60)
    for _ in range(100):
        result = solve(data, Limits(threads=threads), {"shrink": False}, certify=True, **goal)
        assert verify(result.certificate, data).status == "optimal"
        if result.stats["scout"]:
            break
    assert result.stats["scout"] > 0


@pytest.mark.parametrize("objective", ["size", "depth"])
def test_optima_and_their_certificates(objective):
    for seed in range(200):
        random = np.random.default_rng(seed)
        data = random_table(seed, rows=13, columns=4, classes=4, conflicts=seed % 25 == 0)
        limits = {"max_size": random.integers(0, 9), "max_depth": random.integers(0, 5)}
        goal = {name: limit for name, limit in limits.items() if random.random() < 0.4} | {
            "objective": objective
        }
        result = solve(data, switches=random_switches(random), certify=True, **goal)
        expected = optimum(data, Goal(**goal))
        assert result.status == ("optimal" if expected else "infeasible"), seed
        assert (result.objective, result.size) == (expected or (None, None)), seed
        assert verify(result.certificate, data).status == result.status, seed


@pytest.mark.parametrize("seed", range(12))
def test_switches_change_no_optimum_beyond_the_reach_of_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    data = noise(seed, rows=26, classes=2 + seed % 3)
    switches = random_switches(random) | {"core_store": True}
    result = solve(data, switches=switches, certify=True)
    assert verify(result.certificate, data).status == "optimal"
    assert result.size == solve(data).size


@pytest.mark.parametrize("rows", [127, 128, 191, 255, 256, 383, 400, 500, 700, 1023, 1024, 3000])
@pytest.mark.parametrize("working_set", [True, False])
def test_every_width_of_row_set(rows, working_set):
    data = hidden_tree(rows, 3, 4, seed=rows, classes=3)
    result = solve(data, switches={"working_set": working_set, "shrink": False}, certify=True)
    assert result.size <= 4
    assert verify(result.certificate, data).status == "optimal"


@pytest.mark.parametrize("values", [254, 255, 256, 257])
def test_ranks_at_the_limit_of_a_byte(values):
    rows = np.arange(380)
    table = np.column_stack([rows % values, rows // values])
    data = Dataset.from_arrays(table, np.isin(table[:, 0], [0, values - 2]))
    result = solve(data, switches={"shrink": False}, certify=True)
    assert result.size == 3 and verify(result.certificate, data).status == "optimal"


def test_a_working_set_grows_until_its_tree_fits_every_row():
    data = hidden_tree(5000, 4, 5, seed=0)
    search = CoreSearch(data.table, ALL_ON | {"log_lemmas": False}, 1, 2**28)
    while (tree := search.decide(5, 5, ENDLESS, 60)) is None:
        pass
    assert measure(place_thresholds(tree, data), data).errors == 0
    assert 0 < search.counters["working_set"] < 1000


def test_a_table_without_columns_has_no_tree():
    ranks, labels = np.zeros((2, 0), np.int32), np.arange(2, dtype=np.int32)
    prover = kernel("cores").prover(ranks, labels, ALL_ON | {"log_lemmas": False}, 1, 2**28)
    assert [prover.decide(size, size, ENDLESS, 60) for size in range(4)] == [(None, True)] * 4


def test_more_directions_than_one_vector_holds():
    data = noise(0, rows=24, columns=70, values=2)
    assert verify(solve(data, certify=True).certificate, data).status == "optimal"


@pytest.mark.parametrize(("rows", "columns", "size"), [(150, 3, 9), (300, 6, 9), (60, 1101, 5)])
def test_the_core_store_spares_nodes_where_ranks_share_a_test(rows, columns, size):
    """Over 64 ranks in a column, or over 1,024 columns, and its index no longer tells all ranks apart."""
    random = np.random.default_rng(1)
    alike = random.integers(0, 1000, (rows, 3))[:, np.arange(columns) % 3]
    data = Dataset.from_arrays(alike + random.integers(0, 9, alike.shape), random.integers(0, 2, rows))
    nodes = {}
    for stored in (True, False):
        switches = ALL_ON | {"core_store": stored, "recent": False, "log_lemmas": False}
        search = CoreSearch(data.table, switches, 1, 2**30)
        assert isinstance(search.decide(size, size, ENDLESS, 60), Refutation)
        nodes[stored] = search.counters["nodes"]
    assert nodes[True] < nodes[False]


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_share_and_agree(threads):
    deferred = 0
    for seed in range(100):
        if seed >= 3 and deferred:  # on a busy machine, it takes longer for threads to meet
            break
        data = noise(seed, rows=48)
        result = solve(data, Limits(threads=threads), {"shrink": seed == 0}, certify=True)
        assert verify(result.certificate, data).status == "optimal"
        assert result.size == solve(data).size
        deferred += result.stats["deferred"]
    assert deferred > 0


def test_further_threads_finish_a_budget_while_the_first_is_away():
    data = noise(0, rows=48)
    least = solve(data).size
    search = CoreSearch(data.table, ALL_ON | {"log_lemmas": True}, 3, 2**28)
    answer = search.decide(least - 1, least - 1, 0, 60)
    while not search.others_are_idle:
        time.sleep(0.01)
    assert isinstance(answer or search.decide(least - 1, least - 1, 0, 60), Refutation)


def test_further_threads_leave_a_budget_for_the_next_and_end_with_their_search():
    search = CoreSearch(noise(0, rows=300).table, ALL_ON | {"log_lemmas": False}, 3, 2**28)
    assert search.decide(60, 60, 0, 60) is None and not search.others_are_idle
    assert isinstance(search.decide(3, 3, ENDLESS, 60), Refutation) and search.others_are_idle
    assert search.decide(60, 60, 0, 60) is None
    assert search.counters["nodes"] == search.counters["nodes"] and search.others_are_idle
    assert search.decide(60, 60, 0, 60) is None
    busy = psutil.Process().num_threads()
    del search
    assert psutil.Process().num_threads() <= busy - 2


def test_full_stores_evict_and_go_on():
    data = noise(0, rows=60)
    roomy, tight = solve(data), solve(data, Limits(memory_mb=1))
    assert (tight.status, tight.size) == ("optimal", roomy.size)
    assert tight.stats["evictions"] > roomy.stats["evictions"]


def test_a_long_proof_goes_to_the_disk_and_not_to_the_memory(tmp_path, monkeypatch):
    data = noise(0, rows=76)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    claim = verify(solve(data, Limits(memory_mb=2), certify=True).certificate, data)
    assert claim.status == "optimal" and claim.lemmas > 30_000 and not any(tmp_path.iterdir())
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    with pytest.raises(InputError, match=r"lemmas in .*absent: No such file.*TMPDIR"):
        solve(data, certify=True)


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="the scratch files have no other name")
def test_trimmed_lemmas_leave_the_disk_as_they_are_read_and_the_log_stays(tmp_path, monkeypatch):
    def on_disk():
        files = Path("/proc/self/fd").iterdir()
        return sum(file.stat().st_size for file in files if file.resolve().parent == tmp_path)

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    data = noise(0, rows=76)
    size = solve(data).size - 1
    search = CoreSearch(data.table, ALL_ON | {"log_lemmas": True}, 1, 2**21)
    refutation = search.decide(size, size, ENDLESS, 60)
    log = on_disk()
    for _ in range(2):
        lemmas = refutation.lemmas()
        assert on_disk() > log > 0
        count = len(next(lemmas.batches).slots)  # a proof this short is read in one block
        assert on_disk() == log
        assert count + sum(len(batch.slots) for batch in lemmas.batches) == lemmas.total


def test_without_a_certificate_no_proof_is_kept():
    run = Run("cores", Problem(noise(0, rows=20)), Limits(), None)
    CoresSolver().search(run)
    assert run.status == "optimal" and run.lower_bound > 1 and not run.proofs


@pytest.mark.parametrize("rows", [30, 300])
def test_a_search_is_freed_as_it_ends(rows):
    gc.collect()
    gc.disable()
    try:
        solve(noise(0, rows), Limits(seconds=0.1))
        assert not any(isinstance(each, CoreSearch) for each in gc.get_objects())
    finally:
        gc.enable()


def test_one_thread_repeats_exactly():
    data = noise(2, rows=48)
    first, second = solve(data), solve(data)
    assert (first.tree, first.stats) == (second.tree, second.stats)


@pytest.mark.parametrize("has_prover", [True, False])
def test_local_search_keeps_its_tree_perfect_and_shrinks_it(has_prover):
    data = noise(3, rows=200, classes=3)
    search = CoreSearch(data.table, ALL_ON | {"log_lemmas": False}, 1, 2**28)
    whole = search.whole
    local = kernel("cores").Annealing(
        whole.ranks, whole.labels, search.whole_prover if has_prover else None, 60
    )

    def best():
        return measure(place_thresholds(whole.restore(local.best), data), data)

    greedy = best()
    local.improve(100_000, 0, 60)
    shrunk = best()
    local.limit_depth(shrunk.depth - 2)
    local.improve(100_000, 0, 60)
    assert greedy.errors == shrunk.errors == best().errors == 0
    assert shrunk.size < 0.9 * greedy.size
    assert best().depth <= shrunk.depth - 2


def squeezed(data, work, enough=0):
    whole = Part(data.table, distinct_rows(data.table))
    squeeze = kernel("cores").Squeeze(whole.ranks, whole.labels)
    squeeze.start(greedy := kernel("cores").Annealing(whole.ranks, whole.labels, None, 60).best)
    squeeze.improve(work, enough, 60)
    return len(greedy) // 2, measure(place_thresholds(whole.restore(squeeze.best), data), data)


def test_the_squeeze_gives_perfect_trees_and_mostly_the_smallest():
    excesses = []
    for seed in range(150):
        data = random_table(seed, rows=14, columns=4, values=5, classes=4)
        if data.table.class_count > 1:
            found = squeezed(data, 2000)[1]
            assert found.errors == 0, seed
            excesses.append(found.size - optimum(data, Goal())[0])
    assert min(excesses) == 0 and np.count_nonzero(excesses) < 15


@pytest.mark.parametrize(("rows", "columns"), [(200, 4), (257, 17), (700, 3)])
def test_the_squeeze_shrinks_a_large_tree_until_it_is_small_enough(rows, columns):
    greedy, found = squeezed(data := noise(3, rows, columns, classes=3), 100_000)
    assert found.errors == 0 and found.size < 0.92 * greedy
    assert squeezed(data, ENDLESS, greedy - 1)[1].size >= greedy - 3


@pytest.mark.parametrize("name", ["deepest", "groups", "squeeze", "scout"])
def test_a_switch_has_a_counter_and_keeps_the_optimum(name):
    on, off = (solve(noise(1, rows=60), switches={name: setting}) for setting in (True, False))
    assert on.size == off.size and on.stats[name] > off.stats[name] == 0


def driver_after(work, data):
    run = Run("cores", Problem(data), Limits(), None)
    driver = perfect._Driver(run, dict(ALL_ON))

    def check_work():
        if driver.exact.work > work:
            raise TimeoutError

    run.check_time = check_work
    with pytest.raises(TimeoutError):
        driver.least_size()
    return driver


def test_the_scout_yields_to_the_bound_after_its_head_start(monkeypatch):
    early = driver_after(300_000, noise(0, rows=110))
    monkeypatch.setattr(scout, "_HEAD_START", 0)
    late = driver_after(300_000, noise(0, rows=110))
    assert late.run.lower_bound > early.run.lower_bound
    assert 0 < late.scout.work < late.exact_work / 2 and early.scout.work > early.exact_work


def test_local_search_goes_on_from_the_scouts_tree():
    data = noise(1, rows=60)
    driver = perfect._Driver(Run("cores", Problem(data), Limits(), None), ALL_ON | {"shrink": False})
    greedy = driver.run.upper_bound
    driver.least_size()
    adopted = measure(place_thresholds(driver.exact.whole.restore(driver.trees._annealing.best), data), data)
    assert adopted.errors == 0 and adopted.size < greedy


def test_the_time_limit_leaves_a_perfect_tree_and_a_bound():
    result = solve(noise(0, rows=2000), Limits(seconds=2))
    assert (result.status, result.ended, result.errors) == ("feasible", "timeout", 0)
    assert 2 <= result.lower_bound < result.size


def test_a_tree_thousands_of_levels_deep():
    data = Dataset.from_arrays(np.arange(2500)[:, None], np.arange(2500) % 2)
    search = CoreSearch(data.table, ALL_ON | {"log_lemmas": False}, 1, 2**28)
    local = kernel("cores").Annealing(search.whole.ranks, search.whole.labels, None, 60)
    local.improve(20_000, 0, 60)
    assert RankTree.from_preorder(local.best).size == 2499


def test_the_worked_example_of_the_docs():
    data = Dataset.from_arrays([[1, 1], [1, 2], [2, 1], [2, 2], [3, 1]], list("ABBAB"))
    search = CoreSearch(data.table, ALL_ON | {"log_lemmas": True}, 1, 2**28)
    lemmas = search.decide(2, 2, ENDLESS, 60).lemmas()
    core = lemmas.rows[list(lemmas.batches)[-1].rows[:, -1]]
    assert sorted(core) == [0, 1, 2, 3]
    assert solve(data).size == 3


def test_a_budget_of_a_thousand_cuts_does_not_overflow_a_stack():
    """One column, and a class for each row but the last: each step peels off one row."""
    rows = 1000
    data = Dataset.from_arrays(np.arange(rows)[:, None], np.r_[np.arange(rows - 1), 0])
    result = solve(data, Limits(seconds=1, threads=2))
    assert result.size == rows - 1
    assert result.lower_bound >= rows - 2
