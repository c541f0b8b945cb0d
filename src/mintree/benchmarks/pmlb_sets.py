"""Any set of the Penn Machine Learning Benchmarks, through the `pmlb` package."""

import difflib
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mintree.benchmarks.download import cache_folder, data_folders
from mintree.errors import InputError
from mintree.files import atomic_path

if TYPE_CHECKING:
    from pandas import DataFrame


def pmlb_frame(name: str) -> "DataFrame":
    """The set as PMLB has it, missing values included. It is downloaded unless it is already on disk."""
    import pmlb

    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise InputError(f"{name!r} is not the name of a PMLB set")
    cache = cache_folder() / "pmlb"
    for folder in (*data_folders(), cache):
        if (path := _file(folder, name)).is_file():
            try:
                return pmlb.fetch_data(name, local_cache_dir=str(folder), dropna=False)
            except (OSError, EOFError, ValueError, zlib.error) as error:
                raise InputError(f"cannot read {path}: {error}; delete it to download it again") from error
    frame = _download(name)
    # pmlb would fill the cache itself, but not atomically. Without a cache the set is still of use.
    with suppress(OSError, InputError):
        _file(cache, name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(_file(cache, name)) as scratch:
            frame.to_csv(scratch, sep="\t", index=False)
    return frame


def _file(folder: Path, name: str) -> Path:
    return folder / name / f"{name}.tsv.gz"


def _download(name: str) -> "DataFrame":
    import pmlb

    if name not in pmlb.dataset_names:
        close = difflib.get_close_matches(name, pmlb.dataset_names)
        raise InputError(f"PMLB has no set {name!r}" + (f"; try {', '.join(close)}" if close else ""))
    try:
        return pmlb.fetch_data(name, dropna=False)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(
            f"cannot download {name} from PMLB ({type(error).__name__}). Try again when online, "
            f"or save it as {_file(Path('FOLDER'), name)} and set MINTREE_DATA=FOLDER"
        ) from error
