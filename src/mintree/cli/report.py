"""`mintree report`: figures and tables from the records of studies."""

from pathlib import Path
from typing import Annotated

import typer

from mintree.cli.flag_groups import flag
from mintree.errors import CheckError

_MAX_DISAGREEMENTS = 20  # on the terminal; the pages list them all


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders written by bench.")],
    out: Annotated[Path | None, flag("--out DIR", "Where to write. Default: the first folder.")] = None,
    formats: Annotated[
        str, flag("--formats A,B", "The figures' formats. solved_over_time is always a PNG and a PDF too.")
    ] = "pdf,svg,png",
    witty: Annotated[
        bool, flag("--witty", "On the thesis's instances, add Witty's times from another machine.")
    ] = False,
    solvers: Annotated[
        list[str] | None,
        flag(
            "--solver LABEL[=NAME]",
            "Show only these solvers, in this order and under these names; repeatable. "
            "Labels that get the same name become one solver.",
        ),
    ] = None,
    full: Annotated[bool, flag("--full", "Give each goal of a sweep every figure and table.")] = False,
    table_width: Annotated[float, flag("--table-width PT", "The width that LaTeX tables must fit.")] = 239,
) -> None:
    """Merge the records of studies, check them against each other, and write figures and tables."""
    from mintree.analysis import write_report

    extensions = [extension.strip().lower() for extension in formats.split(",")]
    written = write_report(
        folders,
        out or folders[0],
        formats=extensions,
        witty=witty,
        solvers=solvers or None,
        full=full,
        table_width=table_width,
    )
    if written.disagreements:
        print("RESULTS DISAGREE", *written.disagreements[:_MAX_DISAGREEMENTS], sep="\n- ", end="\n\n")
    print(written.summary, f"\nReport: {written.page}", sep="\n", flush=True)
    if written.disagreements:
        raise CheckError(f"results disagree; {written.page} lists all cases ({len(written.disagreements)})")
