"""Helpers for the tests of mintree bench."""

import json

from unruly import python

from mintree.cli import main

STRIPES = "x,target\n0,a\n1,b\n2,a\n3,b\n"


class Bench:
    """Runs `mintree bench` on a table of four rows, whose smallest tree has three cuts."""

    def __init__(self, folder):
        self.data, self.out, self.pids = folder / "stripes.csv", folder / "out", folder / "pids"
        self.file = self.out / "runs.jsonl"
        self.data.write_text(STRIPES)
        self.entry = ""  # more keys for the data of `study`

    def arguments(self, *flags):
        return [
            str(word) for word in ("bench", "--data", self.data, "--out", self.out, "--no-report", *flags)
        ]

    def run(self, *flags):
        return main(self.arguments(*flags))

    def study(self, text, *flags):
        (file := self.data.with_name("study.toml")).write_text(
            f"[[data]]\nfile = 'stripes.csv'\n{self.entry}\n{text}"
        )
        return main([str(word) for word in ("bench", file, "--out", self.out, "--no-report", *flags)])

    def start(self, *flags, **how):
        return python("-m", "mintree", *self.arguments(*flags), **how)

    def records(self):
        return [json.loads(line) for line in self.file.read_text().splitlines()]

    def lines(self):
        return self.file.read_bytes().count(b"\n") if self.file.exists() else 0


def unruly(then="finish", kind="Unruly", pids="none"):
    return "--solver", f"unruly.{kind}:then={then},pids={pids}"
