"""Finds the benchmarks' files: in MINTREE_DATA's folders, else in a cache that is filled on first use."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mintree.errors import InputError
from mintree.files import write_bytes

# PMLB has since renamed or changed many of these sets, so the commit is pinned.
PMLB_URL = (
    "https://raw.githubusercontent.com/EpistasisLab/pmlb/"
    "a70b10fbbe232b942b7a3903483d60c861204a3b/datasets/classification/"
)
TIMEOUT_SECONDS = 20


def data_folders() -> list[Path]:
    """Return the folders of MINTREE_DATA, which replace the cache. They are separated as in PATH."""
    named = os.environ.get("MINTREE_DATA", "")
    folders = [named] if os.path.isdir(named) else named.split(os.pathsep)  # noqa: PTH112
    return [Path(folder).expanduser() for folder in folders if folder]


def cache_folder() -> Path:
    """Return the folder in which downloads are kept."""
    import pooch

    return Path(pooch.os_cache("mintree"))


def keep_in_cache(path: Path, content: bytes) -> None:
    """A download is of use without a cache too, so a failure to write it is no error."""
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, content)


def pmlb_file(file: str, sha256: str) -> Path:
    """Find or download `file`, which is relative to PMLB_URL, check its hash, and return its path."""
    if places := [folder / file for folder in data_folders()]:
        return _first_checked(places, PMLB_URL + file, sha256, Path.read_bytes)[0]
    try:
        return _download(PMLB_URL + file, "thesis", file, sha256)
    except InputError:
        with suppress(InputError):  # should the commit vanish, PMLB's newest file will do if it is the same
            return _download(newest_pmlb_url() + file, "thesis", file, sha256)
        raise


def newest_pmlb_url() -> str:
    """Return the address of PMLB's current files."""
    from pmlb.pmlb import GITHUB_URL

    return f"{GITHUB_URL}/"


def suite_content(file: str, url: str, sha256: str) -> bytes:
    """Find or download SUITE/NAME.txt, check its hash, and return its content.

    A local copy may be gzipped, and may lie in a folder `suites` beside one of MINTREE_DATA.
    """
    if not (folders := data_folders()):
        return _download(url, "suites", file, sha256).read_bytes()
    folders += [folder.absolute().parent / "suites" for folder in folders]
    places = [folder / (file + suffix) for folder in folders for suffix in ("", ".gz")]
    return _first_checked(places, url, sha256, _unpacked)[1]


def _unpacked(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def _first_checked(
    places: list[Path], url: str, sha256: str, read: Callable[[Path], bytes]
) -> tuple[Path, bytes]:
    path = next(filter(os.path.exists, places), places[0])
    advice = f"save {url} there, or unset MINTREE_DATA to have it downloaded"
    try:
        content = read(path)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path} under MINTREE_DATA: {cause}; {advice}") from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(f"{path} under MINTREE_DATA is not the benchmark's file (wrong SHA-256); {advice}")
    return path, content


def _download(url: str, subfolder: str, file: str, sha256: str) -> Path:
    import pooch
    from requests import RequestException
    from rich.console import Console

    target = cache_folder() / subfolder / file
    advice = f"Try again when online, or save it as FOLDER/{file} and set MINTREE_DATA=FOLDER"
    pooch.get_logger().setLevel("WARNING")
    try:
        with Console(stderr=True).status(f"Downloading {target.name}"):
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent, downloader=downloader)
    except RequestException as error:
        raise InputError(f"cannot download {url}: {cause_of(error)}. {advice}") from error
    except ValueError as error:
        raise InputError(f"the download of {url} is corrupt (wrong SHA-256). {advice}") from error
    except OSError as error:
        raise InputError(f"cannot write the download cache {target.parent}: {error}. {advice}") from error
    return target


def cause_of(error: Exception) -> str:
    """Say in a few words why a request failed."""
    from requests.exceptions import ChunkedEncodingError, HTTPError, Timeout

    if isinstance(error, HTTPError) and error.response is not None:
        return f"the server answers {error.response.status_code} {error.response.reason}"
    if isinstance(error, Timeout):
        return f"no answer within {TIMEOUT_SECONDS} s"
    return "the reply was cut off" if isinstance(error, ChunkedEncodingError) else "no connection"
