"""`python -m mintree.testing SPEC...` runs the conformance suite."""

import argparse
import sys

from mintree.errors import CheckError, InputError, SolverCrash
from mintree.solving.registry import get_solver
from mintree.testing.conformance import CHECKS, run_trials


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m mintree.testing", description="Check that solvers conform.")
    parser.add_argument(
        "specs", nargs="+", metavar="SPEC", help="a name or package.module.Class, with options"
    )
    specs = parser.parse_args(arguments).specs
    try:
        for spec in specs:
            get_solver(spec).load()
    except InputError as error:
        parser.error(str(error))
    outcomes = [_passes(spec, name) for spec in specs for name in CHECKS]
    return 0 if all(outcomes) else 1


def _passes(spec: str, name: str) -> bool:
    try:
        trials = run_trials(get_solver(spec), name)
    except (CheckError, InputError, SolverCrash) as error:
        print(f"FAILED  {spec} {name}: {error}", *getattr(error, "__notes__", ()), sep="\n  ", flush=True)
        return False
    print(f"ok      {spec} {name}" if trials else f"skipped {spec} {name}: it does not apply", flush=True)
    return True


if __name__ == "__main__":
    sys.exit(main())
