"""Downloads any data set of the Penn Machine Learning Benchmarks."""

import difflib
import io
import re
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from mintree.benchmarks import download
from mintree.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


def pmlb_frame(name: str) -> "DataFrame":
    """Return the data set as PMLB has it, with its missing values. It is downloaded unless it is on disk."""
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise InputError(f"{name!r} is not the name of a PMLB set")
    file = f"{name}/{name}.tsv.gz"
    cached = download.cache_folder() / "pmlb" / file
    for path in (*(folder / file for folder in download.data_folders()), cached):
        if path.is_file():
            return _frame(path, f"{path}; delete it to download it again")
    content = _download(name, file)
    frame = _frame(io.BytesIO(content), f"the download of {name}; try again")
    download.keep_in_cache(cached, content)
    return frame


def _frame(source: Path | io.BytesIO, description: str) -> "DataFrame":
    import pandas as pd

    try:
        return pd.read_csv(source, sep="\t", compression="gzip")
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"cannot read {description} ({error})") from error


def _download(name: str, file: str) -> bytes:
    """Ask the server whether the name exists, since the list in the package `pmlb` is out of date.

    A set that PMLB has renamed is still under its old name in the pinned commit.
    """
    import pmlb
    import requests

    for address in (download.newest_pmlb_url(), download.PMLB_URL):
        try:
            reply = requests.get(address + file, timeout=download.TIMEOUT_SECONDS)
            if reply.status_code != requests.codes.not_found:
                reply.raise_for_status()
                return reply.content
        except requests.RequestException as error:
            advice = f"Try again later, or save it as FOLDER/{file} and set MINTREE_DATA=FOLDER"
            fault = f"cannot download {name} from PMLB: {download.cause_of(error)}"
            raise InputError(f"{fault}. {advice}", _similar(name, pmlb.dataset_names)) from error
    raise InputError(f"PMLB has no set {name!r} (the server answers 404)", _similar(name, pmlb.dataset_names))


def _similar(name: str, names: list[str]) -> str:
    close = [] if name in names else difflib.get_close_matches(name, names)
    return f". Similar names: {', '.join(close)}" if close else ""
