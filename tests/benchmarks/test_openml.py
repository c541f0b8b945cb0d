"""OpenML's sets, from a server on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from tabular import classes_of, names_of

from mintree.benchmarks import openml_sets
from mintree.benchmarks.sources import load
from mintree.errors import InputError

HEADER = "@relation r\n@attribute walk {yes,no}\n@attribute code {007,7}\n@attribute degrees numeric\n@data\n"
FILES = {
    "1": HEADER + "yes,007,20.5\nno,7,0\n",
    "2": HEADER + "{2 20.5}\n{0 no,1 7}\n",
    "3": HEADER + "{0 no,2 1}\n{}\n{}\n",
    "4": HEADER.replace("numeric", "INTEGER") + "yes,7,1.5\nno,7,1\n",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if (number := self.path.split("/")[-1]) not in FILES:
            return self.send_error(503 if number == "503" else 412)
        file = FILES[number].encode()
        facts = {"status": "active", "default_target_attribute": "walk"}
        facts["url"] = f"http://127.0.0.1:{self.server.server_port}/download/{number}"
        answer = {"data_set_description": facts | {"md5_checksum": hashlib.md5(file).hexdigest()}}
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(file if "download" in self.path else json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(openml_sets, "ADDRESS", f"http://127.0.0.1:{server.server_port}/data/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("number", [1, 2])
def test_a_set_keeps_its_class_and_its_categories(number):
    data = load(f"openml:{number}")
    assert (names_of(data), classes_of(data)) == (["code", "degrees"], ["yes", "no"])
    assert [feature.category for feature in data.features] == ["007", "7", None]
    assert data.values.tolist() == [[1, 0, 20.5], [0, 1, 0]]


def test_a_sparse_set_keeps_its_last_empty_rows():
    assert classes_of(load("openml:3")) == ["no", "yes", "yes"]


def test_an_integer_attribute_keeps_its_fractions():
    assert load("openml:4").values[:, -1].tolist() == [1.5, 1]


def test_a_busy_server_does_not_put_the_number_in_doubt():
    with pytest.raises(InputError, match=r"503.*try again later") as raised:
        load("openml:503")
    assert "number" not in str(raised.value)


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
