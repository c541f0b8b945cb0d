"""Records of runs that never happened, for the tests of reports."""

import hashlib
import json

MACHINE = {"cpu": "Test CPU", "cores": 2, "memory_mb": 8192, "system": "Linux"}
GOAL = {"objective": "size", "max_size": None, "max_depth": None, "max_errors": None, "lambda": None}


def record(label="a", instance="x/20/0", seconds=1.0, optimum=3, *, limit=10, goal=(), data=(), **fields):
    """A run that proves `optimum` in `seconds`, or with `seconds=None` times out one short of it."""
    taken = limit if seconds is None else seconds
    shape = {"n": 20, "d": 4, "c": 30, "delta": 4, "D": 9, "classes": 2}
    return {
        "format": 2,
        "instance": instance,
        "label": label,
        "solver": label,
        "solver_name": label.partition(":")[0],
        "settings": {"option": label.partition(":")[2]},
        "goal": GOAL | {"certify": False} | dict(goal),
        "limits": {"seconds": limit, "memory_mb": 4096, "threads": 1},
        "repetition": 0,
        "status": "feasible" if seconds is None else "optimal",
        "objective": optimum + (seconds is None),
        "lower_bound": optimum - (seconds is None),
        "size": int(optimum) + (seconds is None),
        "depth": 2,
        "errors": 0,
        "seconds": taken,
        "stats": {},
        "ended": "timeout" if seconds is None else "finished",
        "message": "",
        "wall_seconds": taken,
        "cpu_seconds": taken,
        "peak_memory_mb": 50.0,
        "versions": {"mintree": "0.1.0"},
        "machine": MACHINE,
        "data": {"sha256": hashlib.sha256(instance.encode()).hexdigest()} | shape | dict(data),
        "certificate": None,
        "tree": None,
    } | fields


def treeless(label="a", instance="x/20/0", status="unknown", **fields):
    empty = dict.fromkeys(["objective", "size", "depth", "errors"])
    return record(label, instance, status=status, **fields) | empty | {"lower_bound": None}


def traced(label, instance, points, **fields):
    """A run whose `points` are (seconds, objective, lower bound). It is solved if the last two meet."""
    seconds, objective, bound = points[-1]
    trace = [dict(zip(("seconds", "objective", "lower_bound"), point, strict=True)) for point in points]
    run = record(
        label, instance, seconds if objective == bound else None, trace=trace, **{"anytime": True} | fields
    )
    return run | {"objective": objective, "lower_bound": bound}


def in_fold(label, dataset, fold, accuracy=0.9, *, depth=2, seconds=1.0, optimum=3, **fields):
    """One of three folds, for the fewest errors at `depth`."""
    return record(
        label,
        f"{dataset}/100/0/fold{fold}of3",
        seconds,
        optimum,
        goal={"objective": "errors", "max_depth": depth},
        sample={"dataset": dataset, "percent": 100},
        held_out={"fold": fold, "folds": 3, "rows": 10, "accuracy": accuracy},
        **fields,
    )


def write_study(folder, records):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "runs.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    return folder
