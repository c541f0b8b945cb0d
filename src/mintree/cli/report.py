"""`mintree report`: figures and tables from the records of studies."""

from pathlib import Path
from typing import Annotated

import typer

from mintree.errors import CheckError

_MOST_DISAGREEMENTS = 20  # on the terminal; the pages list them all


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders written by bench.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: the first folder.")
    ] = None,
    formats: Annotated[
        str, typer.Option(help="Of the figures. Solved over time is always a PNG and a PDF too.")
    ] = "pdf,svg,png",
    witty: Annotated[
        bool, typer.Option("--witty", help="Overlay Witty's published times, which are another machine's.")
    ] = False,
) -> None:
    """Merge the records of studies, check them against each other, and write figures and tables."""
    from mintree.analysis import write_report

    extensions = [extension.strip().lower() for extension in formats.split(",")]
    written = write_report(folders, out or folders[0], formats=extensions, witty=witty)
    if written.disagreements:
        print("RESULTS DISAGREE", *written.disagreements[:_MOST_DISAGREEMENTS], sep="\n- ", end="\n\n")
    print(written.summary, f"\nReport: {written.page}", sep="\n", flush=True)
    if written.disagreements:
        raise CheckError(f"results disagree; {written.page} lists all cases ({len(written.disagreements)})")
