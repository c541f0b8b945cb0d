"""OpenML's sets, from a server on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import ProxyHandler, build_opener

import pytest
from tabular import classes_of, names_of

from mintree.benchmarks.sources import load
from mintree.errors import InputError

HEADER = "@relation r\n@attribute walk {yes,no}\n@attribute code {007,7}\n@attribute degrees numeric\n@data\n"
FILES = {"1": ("ARFF", "yes,007,20.5\nno,7,0\n"), "2": ("Sparse_ARFF", "{2 20.5}\n{0 no,1 7}\n")}
COLUMNS = [
    {"index": str(n), "name": name, "data_type": kind, "is_target": str(n == 0).lower()}
    | {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": "0"}
    for n, (name, kind) in enumerate([("walk", "nominal"), ("code", "nominal"), ("degrees", "numeric")])
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if (number := self.path.split("/")[-1]) not in FILES:
            return self.send_error(412)
        file = (HEADER + FILES[number][1]).encode()
        facts = {"status": "active", "format": FILES[number][0], "description": "", "file_id": number}
        facts["default_target_attribute"] = "walk"
        facts |= {"url": f"http://127.0.0.1/download/{number}", "md5_checksum": hashlib.md5(file).hexdigest()}
        answer = {"data_set_description": facts, "data_features": {"feature": COLUMNS}}
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(file if "download" in self.path else json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address, direct = f"http://127.0.0.1:{server.server_port}", build_opener(ProxyHandler({}))
        monkeypatch.setattr(
            "sklearn.datasets._openml.urlopen", lambda asked: direct.open(address + asked.selector)
        )
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("number", FILES)
def test_a_set_keeps_its_class_and_its_categories(number):
    data = load(f"openml:{number}")
    assert (names_of(data), classes_of(data)) == (["code", "degrees"], ["yes", "no"])
    assert [feature.category for feature in data.features] == ["007", "7", None]
    assert data.values.tolist() == [[1, 0, 20.5], [0, 1, 0]]


def test_offline_only_the_cache_answers(server):
    load("openml:1")
    server.shutdown()
    server.server_close()
    assert len(load("openml:1")) == 2
    with pytest.raises(InputError, match=r"openml:2: cannot get it from OpenML.*when online"):
        load("openml:2")


@pytest.mark.parametrize(("source", "message"), [("openml:9", "number"), ("openml:x1", "as in openml:61")])
def test_a_set_that_is_not_there(source, message):
    with pytest.raises(InputError, match=message):
        load(source)
