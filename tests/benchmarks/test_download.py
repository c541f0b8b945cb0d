"""Downloads, against a server on loopback."""

import gzip
import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mintree.benchmarks import download, text_suites
from mintree.benchmarks.pmlb_sets import pmlb_frame
from mintree.benchmarks.sources import load
from mintree.errors import InputError

CONTENT = gzip.compress(b"x\ttarget\n1\t0\n\t1\n3\t1\n")
SHA256 = hashlib.sha256(CONTENT).hexdigest()
FILE = "iris/iris.tsv.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.server.release.wait(5)
        self.send_response(404 if self.path in self.server.gone else self.server.status)
        self.send_header("Content-Length", str(len(self.server.promised)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.status, server.body = [], 200, CONTENT
        server.promised, server.gone, server.release = CONTENT, [], threading.Event()
        server.release.set()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(download, "PMLB_URL", f"{address}/")
        monkeypatch.setattr(text_suites, "_URL", address + "/{github}/{commit}/{path}")
        monkeypatch.setattr("pmlb.pmlb.GITHUB_URL", f"{address}/newest")
        monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("MINTREE_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def cached(tmp_path):
    return [path.name for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once(server, capfd):
    for _ in range(2):
        assert download.pmlb_file(FILE, SHA256).read_bytes() == CONTENT
    assert server.paths == [f"/{FILE}"]
    assert capfd.readouterr().out == ""


def test_a_terminal_shows_a_progress_bar(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    download.pmlb_file(FILE, SHA256)
    assert "Downloading iris.tsv.gz" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [(200, CONTENT[:9], "cut off"), (200, CONTENT[::-1], "corrupt"), (404, CONTENT, "404")],
    ids=["cut off", "corrupt", "missing"],
)
def test_a_bad_reply_leaves_nothing_in_the_cache(server, tmp_path, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(InputError, match=message):
        download.pmlb_file(FILE, SHA256)
    assert cached(tmp_path) == []
    server.status, server.body = 200, CONTENT
    assert download.pmlb_file(FILE, SHA256).read_bytes() == CONTENT


def test_a_damaged_cache_is_refilled():
    download.pmlb_file(FILE, SHA256).write_bytes(b"rot")
    assert download.pmlb_file(FILE, SHA256).read_bytes() == CONTENT


@pytest.mark.parametrize("fetch", [lambda: download.pmlb_file(FILE, SHA256), lambda: pmlb_frame("iris")])
def test_offline_the_message_says_what_to_do(server, fetch):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=f"FOLDER/{FILE} and set MINTREE_DATA"):
        fetch()


def test_mintree_data_replaces_the_cache_and_is_checked_too(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MINTREE_DATA", str(tmp_path))
    with pytest.raises(InputError, match="No such file"):
        download.pmlb_file(FILE, SHA256)
    (tmp_path / "iris").mkdir()
    (tmp_path / FILE).write_bytes(CONTENT)
    assert download.pmlb_file(FILE, SHA256) == tmp_path / FILE
    assert len(pmlb_frame("iris")) == 3
    (tmp_path / FILE).write_bytes(b"other")
    with pytest.raises(InputError, match="wrong SHA-256"):
        download.pmlb_file(FILE, SHA256)
    with pytest.raises(InputError, match="cannot read"):
        pmlb_frame("iris")
    assert server.paths == []


def test_a_pmlb_set_keeps_its_gaps_and_is_cached(server):
    first = pmlb_frame("iris")
    server.paths.clear()
    assert first.equals(pmlb_frame("iris")) and first["x"].isna().sum() == 1
    assert server.paths == []


@pytest.mark.parametrize("name", ["a/b", ""])
def test_what_is_no_name_needs_no_network(server, name):
    with pytest.raises(InputError, match="not the name"):
        pmlb_frame(name)
    assert server.paths == []


def test_the_server_decides_which_pmlb_sets_there_are(server):
    server.gone = [f"/newest/{FILE}"]  # renamed
    assert len(pmlb_frame("iris")) == len(pmlb_frame("not_in_the_list")) == 3
    server.status = 404
    with pytest.raises(InputError, match=r"has no set 'irris'.*Similar names: iris"):
        pmlb_frame("irris")


def test_a_corrupt_pmlb_set_is_not_cached(server, tmp_path):
    server.body = CONTENT[::-1]
    with pytest.raises(InputError, match="cannot read the download"):
        pmlb_frame("iris")
    assert cached(tmp_path) == []


def test_a_silent_server_is_given_up(server, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.05)
    server.release.clear()
    with pytest.raises(InputError, match="no answer within"):
        pmlb_frame("iris")
    server.release.set()


def test_a_pinned_file_has_a_second_address(server):
    server.gone = [f"/{FILE}"]
    assert download.pmlb_file(FILE, SHA256).read_bytes() == CONTENT
    assert server.paths == [f"/{FILE}", f"/newest/{FILE}"]


TEXT = b"1 0.5 7\r\n0 0.25 3\r\n"


@pytest.fixture
def tiny_suites(monkeypatch):
    for suite, name in (("continuous", "bank"), ("sparse", "zoo")):
        monkeypatch.setitem(text_suites.FILES[suite][name], "sha256", hashlib.sha256(TEXT).hexdigest())


def test_a_set_of_a_suite_is_downloaded_once_and_checked(server, tiny_suites):
    with pytest.raises(InputError, match="corrupt"):
        load("continuous:bank")
    server.body = server.promised = TEXT
    for _ in range(2):
        data = load("continuous:bank")
        assert (data.values.tolist(), data.labels.tolist()) == ([[0.5, 7], [0.25, 3]], [1, 0])
    commit = "61ebd49f3b2aa607bba84c2bd3e218b9a793a40c"
    assert server.paths == [f"/ConSol-Lab/contree/{commit}/train-datasets/bank.txt"] * 2
    assert load("sparse:zoo").classes == (3, 7)


@pytest.mark.parametrize("place", ["b/sparse/zoo.txt", "b/sparse/zoo.txt.gz", "suites/sparse/zoo.txt.gz"])
def test_mintree_data_holds_several_folders(server, tiny_suites, tmp_path, monkeypatch, place):
    monkeypatch.setenv("MINTREE_DATA", f"{tmp_path / 'a'}{os.pathsep}{tmp_path / 'b'}")
    with pytest.raises(InputError, match=r"No such file.*save http"):
        load("sparse:zoo")
    (path := tmp_path / place).parent.mkdir(parents=True)
    path.write_bytes(gzip.compress(TEXT) if place.endswith("gz") else TEXT)
    assert len(load("sparse:zoo")) == 2
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"ended before|wrong SHA-256"):
        load("sparse:zoo")
    assert server.paths == []
