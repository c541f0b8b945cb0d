"""Any set of OpenML by its number, through scikit-learn's loader and into its cache."""

import re
import socket
import warnings
from dataclasses import replace
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError

from mintree.benchmarks.download import TIMEOUT_SECONDS
from mintree.errors import InputError
from mintree.reading.limits import check_shape
from mintree.reading.options import Doubt, Notice, Notify
from mintree.reading.table import Cells
from mintree.reading.typed.tables import cells_of


def openml_cells(number: str, notify: Notify) -> Cells:
    if not re.fullmatch("[1-9][0-9]*", number):
        raise InputError("OpenML's sets go by their number, as in openml:61")
    bunch = _fetch(int(number), notify)
    table = cells_of(bunch.frame if bunch.frame is not None else _sparse_frame(bunch))
    for key in ("row_id_attribute", "ignore_attribute"):
        if bunch.details.get(key):
            notify(Notice(f"Left out {bunch.details[key]!r}, as OpenML's description asks."))
    return replace(table, target=bunch.details.get("default_target_attribute"))


def _fetch(number: int, notify: Notify) -> Any:
    from sklearn.datasets import fetch_openml

    advice = "try again when online, or save the set's ARFF file and give its path"
    usual_timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT_SECONDS)  # the loader has none of its own
    try:
        with warnings.catch_warnings(record=True, action="always") as remarks:
            # The other parser turns codes into numbers, and a sparse target is left unset where it is 0.
            bunch = fetch_openml(data_id=number, target_column=None, parser="liac-arff", n_retries=1)
    except HTTPError as error:
        raise InputError(f"OpenML answers {error.code} {error.reason}; check the set's number") from error
    except (OSError, HTTPException) as error:
        raise InputError(
            f"cannot get it from OpenML ({getattr(error, 'reason', error)}); {advice}"
        ) from error
    except MemoryError:
        raise
    except Exception as error:  # the loader passes on whatever its JSON and ARFF readers raise
        advice = "check its number, or save its ARFF file and give the path"
        raise InputError(f"scikit-learn cannot load the set ({error}); {advice}") from error
    finally:
        socket.setdefaulttimeout(usual_timeout)
    for remark in remarks:
        if remark.category is UserWarning and "Retrying" not in str(remark.message):
            notify(Doubt(str(remark.message)))
    return bunch


def _sparse_frame(bunch: Any) -> Any:
    """In a sparse set, the loader gives each category as its position."""
    import pandas as pd

    check_shape(*bunch.data.shape)
    frame = pd.DataFrame(bunch.data.toarray(), columns=bunch.feature_names)
    for name, categories in (bunch.categories or {}).items():
        frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), categories)
    return frame
