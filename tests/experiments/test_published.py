import pytest

STUDY = """
[[solvers]]
results = "theirs.csv"
source = "Table 3"
[goal]
objective = "errors"
max_depth = [1, 2]
"""
HEADER = "instance,max_depth,status,objective,seconds,time_limit\n"


def publish(bench, text):
    bench.data.with_name("theirs.csv").write_text(text)
    return bench.study(STUDY)


def test_rows_become_records_that_say_where_they_were_measured(bench, capsys):
    rows = "stripes,1,Optimal,1,0.5,\r\nstripes,2,timeout,1,,600\r\nother,1,optimal,4,1,\r\n,,,,,\r\n"
    for _ in range(2):
        assert publish(bench, f"\ufeff{HEADER}{rows}") == 0
    assert "1 rows fit no instance" in capsys.readouterr().err
    runs = sorted(bench.records(), key=lambda run: run["goal"]["max_depth"])
    assert [
        (run["status"], run["lower_bound"], run["seconds"], run["limits"]["seconds"]) for run in runs
    ] == [
        ("optimal", 1, 0.5, 60),
        ("feasible", 0, 600, 600),
    ]
    assert all(run["measured_elsewhere"] == "Table 3" and not run["machine"] for run in runs)


def test_a_corrected_file_replaces_all_its_records(bench):
    publish(bench, HEADER + "stripes,1,optimal,1,0.5,\nstripes,2,optimal,0,1,\n")
    publish(bench, HEADER + "stripes,1,optimal,1,0.7,30\n")
    assert [run["seconds"] for run in bench.records()] == [0.7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("instance;status\nstripes;timeout\n", "needs the columns instance and status"),
        (HEADER + "stripes,1,optimal,1,fast,\n", "line 2: seconds: should be a valid number"),
        (HEADER + "stripes,1,optimal,1,0,5,60\n", "line 2: more cells"),
        (HEADER + "stripes,1,optimal,,1,\n", "line 2: the status optimal needs an objective"),
        (HEADER + "stripes,1,timeout,,,\n" * 2, "lines 2 and 3 are for the same run"),
        (HEADER + "Stripes,1,timeout,,,\n", "names like 'stripes'"),
        ("instance,status\nstripes,timeout\n", "line 2: it fits two goals"),
    ],
)
def test_a_mistake_is_named_with_its_line(bench, capsys, text, message):
    assert publish(bench, text) == 2
    assert message in capsys.readouterr().err
