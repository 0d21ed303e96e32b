"""A file that rei writes appears whole or not at all."""

import errno
import os

import pytest

from rei_core import InputError
from rei_core.files import atomic_write, new_file


def test_the_old_text_stays_until_the_block_ends(tmp_path):
    (path := tmp_path / "a").write_text("old")
    with atomic_write(path) as draft:
        draft.write_text("new")
        assert path.read_text() == "old"
    assert path.read_text() == "new"
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupted_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "a") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_without_overwriting_the_first_to_finish_wins(tmp_path, monkeypatch, has_hard_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "no hard links")

    if not has_hard_links:
        monkeypatch.setattr(os, "link", refuse)
    path = tmp_path / "a"
    with pytest.raises(FileExistsError), atomic_write(path, overwrite=False) as slow:
        slow.write_text("slow")
        with atomic_write(path, overwrite=False) as fast:
            fast.write_text("fast")
    assert path.read_text() == "fast"
    assert list(tmp_path.iterdir()) == [path]


def test_a_new_file_never_replaces_one_that_appeared_meanwhile(tmp_path):
    path = tmp_path / "folder" / "a"
    with pytest.raises(InputError, match="File exists"), new_file(path) as file:
        file.write("ours")
        path.write_text("theirs")
    assert path.read_text() == "theirs"
