"""Finds the benchmark's files: in the folder MINTREE_DATA, else in a cache that is filled on first use."""

import hashlib
import os
from pathlib import Path

from mintree.errors import InputError

# PMLB has since renamed or changed many of these sets, so the commit is pinned.
ADDRESS = (
    "https://raw.githubusercontent.com/EpistasisLab/pmlb/"
    "a70b10fbbe232b942b7a3903483d60c861204a3b/datasets/classification/"
)
TIMEOUT_SECONDS = 20


def data_folder() -> Path | None:
    """The folder that the user has put in place of the cache."""
    folder = os.environ.get("MINTREE_DATA")
    return Path(folder).expanduser() if folder else None


def cache_folder() -> Path:
    import pooch

    return Path(pooch.os_cache("mintree"))


def benchmark_file(file: str, sha256: str) -> Path:
    """The path of `file`, which is relative to ADDRESS, once its content is known to be right."""
    if folder := data_folder():
        return _checked(folder / file, file, sha256)
    return _download(file, sha256)


def _checked(path: Path, file: str, sha256: str) -> Path:
    advice = f"save {ADDRESS}{file} there, or unset MINTREE_DATA to have it downloaded"
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path} under MINTREE_DATA: {error.strerror}; {advice}") from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(f"{path} under MINTREE_DATA is not the benchmark's file (wrong SHA-256); {advice}")
    return path


def _download(file: str, sha256: str) -> Path:
    import pooch
    from requests import RequestException
    from rich.console import Console

    target, url = cache_folder() / "thesis" / file, ADDRESS + file
    advice = f"Try again when online, or save it as FOLDER/{file} and set MINTREE_DATA=FOLDER"
    pooch.get_logger().setLevel("WARNING")
    try:
        with Console(stderr=True).status(f"Downloading {target.name}"):
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent, downloader=downloader)
    except RequestException as error:
        raise InputError(f"cannot download {url}: {_cause(error)}. {advice}") from error
    except ValueError as error:
        raise InputError(f"the download of {url} is corrupt (wrong SHA-256). {advice}") from error
    except OSError as error:
        raise InputError(f"cannot write the download cache {target.parent}: {error}. {advice}") from error
    return target


def _cause(error: Exception) -> str:
    from requests.exceptions import ChunkedEncodingError, HTTPError

    if isinstance(error, HTTPError) and error.response is not None:
        return f"the server answers {error.response.status_code} {error.response.reason}"
    return "the reply was cut off" if isinstance(error, ChunkedEncodingError) else "no connection"
