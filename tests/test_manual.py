"""Runs the examples of the manual, and compares their output.

A page's `python` and `sh` blocks run in order, in an empty folder that has a copy of examples/. Its Python
blocks share their names.

- A block after a sentence such as "Save it as `brute.py`:" is written to that file instead.
- A block right below the line `<!-- not run: REASON -->` is left out.
- A `text` block right after an example is part of its output. In it, ... stands for anything.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from mintree.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"(?P<before>.*?)^```(?P<language>\w*)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)
SAVED = re.compile(r"[Ss]ave[^.`]*\sas\s`([^`]+)`[^`]*\Z")
NOT_RUN = re.compile(r"<!-- not run: .+ -->\n\Z")
PLAIN_COMMANDS = re.compile(r"(mintree [^|<>&$*;\n]*\n)+")


def run_shell(code):
    code = code.replace("\\\n", "")
    if PLAIN_COMMANDS.fullmatch(code):  # in this process, which saves a second of imports for each
        for command in code.splitlines():
            assert main(shlex.split(command, comments=True)[1:]) == 0, sys.stdout.getvalue()
        return
    script = f'set -eo pipefail; exec 2>&1; mintree() {{ python -m mintree "$@"; }}\n{code}'
    done = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="")
    assert done.returncode == 0, done.stdout


def is_part_of(shown, printed):
    # Held-out scores may differ, since a fold's tree is one of several that are equally good.
    shown, printed = (re.sub(r" 0\.[0-9]{4} ", " score ", text) for text in (shown, printed))
    # So may the category that a cut of the tutorial names, of the two that part the rows alike.
    printed = printed.replace("is not yearly", "is monthly").replace("is yearly", "is not monthly")
    return re.search(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("MINTREE_DATA", raising=False)
    yield
    for file in tmp_path.rglob("*.py"):  # another page may have a module of the same name
        sys.modules.pop(file.stem, None)


def examples(page):
    for block in BLOCK.finditer(page.read_text("utf-8")):
        is_example = block["language"] in ("python", "sh") or SAVED.search(block["before"])
        if is_example and not NOT_RUN.search(block["before"]):
            yield block


@pytest.mark.filterwarnings("default::UserWarning")  # which some pages show
@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.stem)
def test_the_examples_run_and_print_what_the_page_shows(page, empty_folder):
    names = {"__name__": "__main__"}
    for block in examples(page):
        with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
            if saved := SAVED.search(block["before"]):
                Path(saved[1]).write_text(block["code"])
            elif block["language"] == "python":
                exec(block["code"], names)
            else:
                run_shell(block["code"])
        assert is_part_of(block["shown"] or "", printed.getvalue()), block["code"] + printed.getvalue()
