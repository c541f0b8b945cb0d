"""Files are written whole or not at all."""

import os
import stat

import pytest

from mintree import InputError
from mintree.files import atomic_path, check_writable, write_text


@pytest.fixture
def target(tmp_path):
    path = tmp_path / "tree.json"
    path.write_text("old")
    return path


@pytest.mark.parametrize(
    ("error", "raised"),
    [(OSError(28, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_keeps_the_old_file_and_leaves_no_other(target, error, raised):
    with pytest.raises(raised), atomic_path(target) as scratch:
        scratch.write_text("half")
        raise error
    assert {path: path.read_text() for path in target.parent.iterdir()} == {target: "old"}


def test_a_link_is_written_through(target):
    link = target.with_name("link.json")
    link.symlink_to(target)
    write_text(link, "né")
    assert link.is_symlink()
    assert target.read_bytes() == "né".encode()


def test_a_private_file_stays_private(target):
    target.chmod(0o600)
    write_text(target, "new")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "through")
        assert reader.read() == "through"
    assert pipe.is_fifo()


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "it is a folder"), ("absent/tree.json", "does not exist"), ("x" * 300, "too long")],
    ids=["folder", "no folder", "long name"],
)
def test_an_unwritable_path_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)


def test_a_link_to_itself_is_refused(tmp_path):
    (link := tmp_path / "tree.json").symlink_to(link)
    with pytest.raises(InputError, match="symbolic links"):
        write_text(link, "text")
