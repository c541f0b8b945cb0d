"""Any set of OpenML by its number. The files are kept in scikit-learn's cache, and read as ARFF."""

import gzip
import hashlib
import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, urlparse

from mintree.benchmarks.download import TIMEOUT_SECONDS, cause_of, keep_in_cache
from mintree.data import limits
from mintree.errors import InputError
from mintree.reading.content import read_content
from mintree.reading.table import Cells
from mintree.reading.text import as_utf8
from mintree.reading.typed.arff import read_arff
from mintree.wording import Caution, Notify

ADDRESS = "https://www.openml.org/api/v1/json/data/"
_UNKNOWN_SET = (404, 412)  # the statuses with which OpenML says so


def openml_cells(number: str, notify: Notify) -> Cells:
    if not re.fullmatch("[1-9][0-9]*", number):
        raise InputError("OpenML's sets go by their number, as in openml:61")
    facts = json.loads(_file(ADDRESS + number))["data_set_description"]
    if facts.get("status") != "active":
        notify(Caution(f"OpenML marks this set as {facts.get('status')}"))
    table = read_arff(as_utf8(_file(facts["url"], facts["md5_checksum"]), None, notify))
    listed = (facts.get(key) or [] for key in ("row_id_attribute", "ignore_attribute"))
    aside = {name for names in listed for name in (names.split(",") if isinstance(names, str) else names)}
    columns = (replace(c, declared="aside") if c.name in aside else c for c in table.columns)
    return replace(table.holding(columns), target=facts.get("default_target_attribute"), is_chosen=True)


def _file(url: str, md5: str | None = None) -> bytes:
    """From the cache, or else downloaded. A file without a checksum is a set's description."""
    from sklearn.datasets import get_data_home

    steps = [quote(step, safe="%") for step in urlparse(url).path.split("/") if step.strip(".")]
    cached = Path(get_data_home(), "openml", "openml.org", "/".join(steps) + ".gz")
    with suppress(InputError):
        if _is_whole(content := read_content(str(cached)), md5):
            return content
    if not _is_whole(content := _download(url), md5):
        raise InputError("the download from OpenML is damaged; try again later")
    keep_in_cache(cached, gzip.compress(content, compresslevel=1))
    return content


def _is_whole(content: bytes, md5: str | None) -> bool:
    if md5:
        return hashlib.md5(content, usedforsecurity=False).hexdigest() == md5
    try:
        return {"url", "md5_checksum"} <= json.loads(content)["data_set_description"].keys()
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def _download(url: str) -> bytes:
    import requests

    content = bytearray()
    try:
        with requests.get(url, timeout=TIMEOUT_SECONDS, stream=True) as reply:
            if reply.status_code in _UNKNOWN_SET:
                raise InputError(f"OpenML answers {reply.status_code} {reply.reason}; check the set's number")
            reply.raise_for_status()
            for piece in reply.iter_content(2**20):
                content += piece
                limits.check_bytes(len(content))
    except requests.RequestException as error:
        advice = "try again later, when online, or save the set's ARFF file and give its path"
        raise InputError(f"cannot get it from OpenML: {cause_of(error)}; {advice}") from error
    return bytes(content)
