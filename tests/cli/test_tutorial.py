"""Runs the commands of docs/tutorial.md. In the output that the page shows, ... stands for anything."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_commands_print_what_the_page_shows(tmp_path):
    python = shlex.quote(sys.executable)
    setup = f'set -e; exec 2>&1; python() {{ {python} "$@"; }}; mintree() {{ python -m mintree "$@"; }}\n'
    steps = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", PAGE.read_text("utf-8"), re.DOTALL)
    assert len(steps) == 7
    for commands, shown in steps:
        done = subprocess.run(["bash", "-c", setup + commands], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        # Held-out scores may differ, since a fold's tree is one of several that are equally good.
        shown, printed = (re.sub(r" 0\.[0-9]{4} ", " score ", text) for text in (shown, done.stdout))
        # So may the category that a cut names, of the two that part the rows alike.
        printed = printed.replace("is not yearly", "is monthly").replace("is yearly", "is not monthly")
        assert re.search(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL), done.stdout
    assert (tmp_path / "tree.png").read_bytes().startswith(b"\x89PNG")
